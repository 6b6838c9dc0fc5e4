#include "optnoise/lib/tables/internal/checked_filter.h"

#include <absl/strings/numbers.h>

#include <cmath>

#include "optnoise/lib/support/internal/text.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/lib/tables/internal/key_cache.h"
#include "optnoise/lib/tables/keys.h"

namespace optnoise::internal {
namespace {

using Comparison = RowFilter::Comparison;

template <class Value>
bool InOrder(const Value& cell, Comparison comparison, const Value& value) {
  if (comparison == Comparison::kLess) return cell < value;
  if (comparison == Comparison::kAtMost) return cell <= value;
  return comparison == Comparison::kGreater ? cell > value : cell >= value;
}

}  // namespace

absl::StatusOr<CheckedFilter> CheckedFilter::Create(const RowFilter& filter, bool exact_keys) {
  CheckedFilter checked(filter.comparison, ValueList(filter.column, exact_keys));
  OPTNOISE_RETURN_IF_ERROR(checked.value_.Add(filter.value).status());
  if (filter.comparison == Comparison::kEqual || filter.comparison == Comparison::kNotEqual) {
    return checked;
  }
  if (double number = 0; absl::SimpleAtod(filter.value, &number) && !std::isnan(number)) {
    checked.number_ = number;
    return checked;
  }
  checked.moment_ = Moment::Parse(CanonicalKey(filter.value));
  if (checked.moment_) return checked;
  return Invalid("the filter on '", filter.column, "' needs a number, or a date such as ",
                 "2024-01-31, to compare with, not '", filter.value, "'");
}

uint32_t CheckedFilter::OfKey(std::string_view cell) const {
  if (!moment_) {
    const uint32_t found = value_.Find(cell);
    if (IsBadCell(found)) return found;
    return (found == 0) == (comparison_ == Comparison::kEqual) ? 0 : kLeftOut;
  }
  if (IsMissingKey(cell)) return kLeftOut;
  const std::optional<Moment> moment = Moment::Parse(TrimSpaces(cell));
  if (!moment || moment->zoned != moment_->zoned) {
    return IsAmbiguousDate(TrimSpaces(cell)) ? kAmbiguousDate : kNotLikeFilter;
  }
  return InOrder(*moment, comparison_, *moment_) ? 0 : kLeftOut;
}

void CheckedFilter::OfNumbers(absl::Span<const double> cells, uint32_t* meanings) const {
  const double value = number_.value_or(0);
  for (const double cell : cells) *meanings++ = InOrder(cell, comparison_, value) ? 0 : kLeftOut;
}

}  // namespace optnoise::internal
