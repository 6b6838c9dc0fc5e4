// Reads the cells of Arrow arrays that have no dictionary and no runs.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "optnoise/lib/tables/arrow/internal/arrow_type.h"
#include "optnoise/lib/tables/column_source.h"
#include "optnoise/lib/tables/internal/key_index.h"

namespace optnoise::internal {

// Spells each distinct value of a type such as dates once, so that they cost what integers do.
class SpelledValues {
 public:
  using Speller = absl::FunctionRef<absl::StatusOr<std::string>(int64_t)>;

  BatchColumn Keys(const IntegerKeys& values, Speller spell, std::vector<CellFault>& faults);

 private:
  IntegerIndex index_;
  std::deque<std::string> texts_;  // By number: the key, or why there is none.
  std::vector<std::string_view> entries_;
  std::vector<bool> is_fault_;
  bool has_fault_ = false;
  std::vector<uint32_t> codes_;
};

// What it gives lasts until the next call, and only while the array does.
class FlatCells {
 public:
  explicit FlatCells(const ArrowType& type) : type_(type) {}

  const ArrowType& type() const { return type_; }
  // `first` does not include the array's own offset.
  void Seek(const ArrowArray& array, int64_t first, size_t rows);

  BatchColumn Keys(std::vector<CellFault>& faults);
  BatchColumn Quantities(std::vector<CellFault>& faults);
  // Of an integer type, with -1 for a null.
  absl::Span<const int64_t> Codes();

 private:
  bool IsNull(size_t row) const { return !is_null_.empty() && is_null_[row] != 0; }
  template <class Cell>
  Cell Load(size_t row) const;
  template <class Cell, class Wide>
  absl::Span<const Wide> Widen(std::vector<Wide>& wide) const;
  std::string_view Bytes(size_t row) const;
  bool FitsInteger(size_t row) const;
  bool AllFitIntegers() const;
  double DecimalValue(size_t row) const;
  absl::Span<const int64_t> Integers();
  absl::Span<const double> Reals();
  template <class Text>
  BatchColumn Texts(const Text& text_of);
  template <class Offset>
  BatchColumn OffsetTexts();
  BatchColumn ViewTexts();
  BatchColumn SpellEach(absl::FunctionRef<std::string(size_t)> spell);
  BatchColumn RealKeys(std::vector<CellFault>& faults);
  BatchColumn DecimalKeys(std::vector<CellFault>& faults);

  ArrowType type_;
  const ArrowArray* array_ = nullptr;
  size_t first_ = 0;  // With the array's offset.
  size_t rows_ = 0;
  std::vector<uint8_t> is_null_;  // Empty if none is.
  std::vector<int64_t> integers_;
  std::vector<double> reals_;
  std::vector<std::string> spelled_;
  std::vector<std::string_view> texts_;
  SpelledValues values_;
};

}  // namespace optnoise::internal
