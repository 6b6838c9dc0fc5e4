// The parts of a source over typed columns in memory. ArrowSource and the Python package are built
// from them, and so may yours be.
#pragma once

#include <absl/status/statusor.h>
#include <absl/types/span.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "optnoise/lib/tables/source.h"

namespace optnoise {

// A cell that cannot be read. Its place in the column holds no value.
struct CellFault {
  size_t row;         // In its batch.
  std::string cause;  // It never quotes the cell.
};

inline constexpr std::string_view kNotANumberCause = "it is text or a time, not a number";
inline constexpr std::string_view kYearRangeCause = "a key's year must be from 1 to 9999";
inline constexpr int64_t kMostDurationDays = 3'650'000;
inline constexpr std::string_view kDurationRangeCause =
    "a duration that is a key may have at most 3650000 days";
// It marks a reader that guessed a type for each piece of a file, and so gave "07" beside one
// neighbour and 7 beside another.
inline constexpr std::string_view kMixedKeysCause =
    "the keys change between text and numbers or dates: read the column as text, in pandas with "
    "dtype=str";

// The text of one cell of a column of keys.
std::string KeyText(const BatchColumn& column, size_t row);

// The key of a float from a type with this many bits of precision. 7.0 is "7", since one missing
// cell makes pandas turn integers into floats, and NaN is "". It refuses what may be a rounded
// integer.
absl::StatusOr<std::string> RealKey(double real, int precision);

// Reads one column from its start to its end, as keys or as numbers.
class ColumnReader {
 public:
  virtual ~ColumnReader() = default;

  // The most rows that the next Read may take. It is called only while the column has more.
  virtual absl::StatusOr<size_t> Ready() = 0;
  // The result lasts until the next call.
  virtual BatchColumn Read(size_t rows, std::vector<CellFault>& faults) = 0;
  virtual KeyType key_type() const = 0;
};

// The entries of a dictionary, each read once however many rows use it.
class DictionaryEntries {
 public:
  static absl::StatusOr<std::unique_ptr<DictionaryEntries>> Create(
      std::unique_ptr<ColumnReader> entries, size_t count, ColumnUse use);

  // The column whose rows have these entries. A negative code is a null.
  BatchColumn Take(absl::Span<const int64_t> codes, std::vector<CellFault>& faults);
  KeyType key_type() const { return key_type_; }

 private:
  DictionaryEntries() = default;

  std::unique_ptr<ColumnReader> reader_;  // Owns what texts_ views, unless copies_ does.
  KeyType key_type_ = KeyType::kText;
  std::vector<std::string> copies_;
  std::vector<std::string_view> texts_;  // One of these two holds the entries, and then a null.
  std::vector<double> numbers_;
  std::vector<CellFault> faults_;  // By rising entry.
  bool taken_ = false;
  std::vector<uint32_t> row_codes_;
  std::vector<double> row_numbers_;
};

// A table that comes in pieces, with a reader for each requested column. Rows count from 0.
class ColumnSource : public TableSource {
 public:
  using Readers = std::vector<std::unique_ptr<ColumnReader>>;

  absl::Status Open(const std::vector<ColumnRequest>& columns, BadCells bad_cells) override;
  absl::StatusOr<const Batch*> Next() override;
  KeyType key_type(size_t column) const override;
  std::string Place(int64_t row_number, size_t column) const override;
  int64_t skipped_rows() const override { return 0; }

 protected:
  // Gives the number of rows in the next piece, or nothing at the end. It may keep the readers of
  // the last piece or replace them.
  virtual absl::StatusOr<std::optional<size_t>> NextPiece(Readers& readers) = 0;

  const std::vector<ColumnRequest>& requests() const { return requests_; }
  BadCells bad_cells() const { return bad_cells_; }

 private:
  absl::Status Advance();
  absl::Status ReadColumn(size_t column);

  std::vector<ColumnRequest> requests_;
  BadCells bad_cells_ = BadCells::kStop;
  bool opened_ = false;
  Readers readers_;
  std::optional<size_t> rows_left_;  // In this piece. Nothing at the end.
  int64_t rows_read_ = 0;
  std::vector<std::optional<bool>> holds_text_;  // For each column, once it has had a key.
  std::vector<int64_t> row_numbers_;
  std::vector<uint8_t> is_bad_;
  Batch batch_;
};

}  // namespace optnoise
