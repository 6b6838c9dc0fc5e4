// A RowFilter, checked and ready to apply.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "optnoise/lib/tables/internal/moment.h"
#include "optnoise/lib/tables/internal/value_list.h"
#include "optnoise/lib/tables/row_rules.h"

namespace optnoise::internal {

// A filter declares its column's type: keys, numbers or times. Which cells are bad follows from
// that type, and not from the value that they are compared with.
class CheckedFilter {
 public:
  static absl::StatusOr<CheckedFilter> Create(const RowFilter& filter, bool exact_keys);

  ColumnUse use() const { return number_ ? ColumnUse::kNumber : ColumnUse::kKey; }
  absl::Status CheckType(KeyType type) const { return value_.CheckType(type); }
  // 0 if the row is kept, or else kLeftOut or why the cell is bad.
  uint32_t OfKey(std::string_view cell) const;
  void OfNumbers(absl::Span<const double> cells, uint32_t* meanings) const;

 private:
  CheckedFilter(RowFilter::Comparison comparison, ValueList value)
      : comparison_(comparison), value_(std::move(value)) {}

  RowFilter::Comparison comparison_;
  ValueList value_;
  std::optional<double> number_;  // An order has one of these two.
  std::optional<Moment> moment_;
};

}  // namespace optnoise::internal
