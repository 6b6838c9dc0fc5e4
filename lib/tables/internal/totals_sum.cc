#include "optnoise/lib/tables/internal/totals_sum.h"

#include <algorithm>
#include <cmath>

#include "optnoise/lib/support/status.h"

namespace optnoise::internal {
namespace {

// Totals are often written with fewer digits than their terms add up to.
constexpr double kTotalTolerance = 1e-6;

}  // namespace

void TotalsSum::Add(int64_t row_number, absl::Span<const double> values) {
  const bool is_first = sums_.empty();
  if (is_first) last_.values = sums_ = std::vector<double>(values.size());
  last_.number = row_number;
  double size = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    const double value = std::isfinite(values[i]) ? values[i] : 0;
    last_.values[i] = value;
    sums_[i] += value;
    size += std::abs(value);
  }
  nonzero_rows_ += size > 0 ? 1 : 0;
  if (is_first) first_ = last_;
  if (size > largest_size_) {
    largest_ = last_;
    largest_size_ = size;
  }
}

bool TotalsSum::AddsUp(const Row& row) const {
  for (size_t i = 0; i < sums_.size(); ++i) {
    const double value = row.values[i];
    if (!(std::abs(sums_[i] - value - value) <= kTotalTolerance * std::abs(value))) return false;
  }
  return std::any_of(row.values.begin(), row.values.end(), [](double value) { return value != 0; });
}

std::optional<int64_t> TotalsSum::RowThatAddsUp() const {
  if (nonzero_rows_ < 3) return std::nullopt;
  for (const Row* row : {&last_, &first_, &largest_}) {
    if (AddsUp(*row)) return row->number;
  }
  return std::nullopt;
}

std::string AddsUpNotice(std::string_view place) {
  return Concat(
      place,
      ": the row equals the sum of the others. If it is their total, remove it: it counts "
      "each person again.");
}

}  // namespace optnoise::internal
