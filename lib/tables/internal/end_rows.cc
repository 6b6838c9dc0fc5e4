#include "optnoise/lib/tables/internal/end_rows.h"

#include <array>
#include <cmath>
#include <variant>
#include <vector>

#include "optnoise/lib/tables/column_source.h"
#include "optnoise/lib/tables/internal/total_labels.h"

namespace optnoise::internal {
namespace {

// Stands for all the rows inside a batch, which are added up as one.
constexpr int64_t kInnerRows = -1;

double SumOfPresent(absl::Span<const double> values) {
  std::array<double, 4> sums{};  // Apart, so that one addition need not wait for the last.
  const auto add = [&](size_t lane, double value) { sums[lane] += std::isnan(value) ? 0 : value; };
  for (; values.size() >= sums.size(); values.remove_prefix(sums.size())) {
    for (size_t lane = 0; lane < sums.size(); ++lane) add(lane, values[lane]);
  }
  for (const double value : values) add(0, value);
  return sums[0] + sums[1] + sums[2] + sums[3];
}

}  // namespace

std::optional<EndRows::Cell> EndRows::FindLabel(const Batch& batch, size_t row) const {
  for (size_t column = 0; column < label_columns_; ++column) {
    if (IsTotalLabel(KeyText(batch.columns[column], row))) {
      return Cell{batch.row_numbers[row], column};
    }
  }
  return std::nullopt;
}

void EndRows::Add(const Batch& batch) {
  if (batch.rows == 0) return;
  if (rows_ == 0) first_label_ = FindLabel(batch, 0);
  last_label_ = FindLabel(batch, batch.rows - 1);
  rows_ += batch.rows;
  std::vector<double> sums(value_columns_);
  const auto add = [&](int64_t number, size_t first, size_t count) {
    for (size_t i = 0; i < sums.size(); ++i) {
      const BatchColumn& column = batch.columns[batch.columns.size() - sums.size() + i];
      sums[i] = SumOfPresent(std::get<Numbers>(column).values.subspan(first, count));
    }
    sum_.Add(number, sums);
  };
  add(batch.row_numbers.front(), 0, 1);
  if (batch.rows > 2) add(kInnerRows, 1, batch.rows - 2);
  if (batch.rows > 1) add(batch.row_numbers.back(), batch.rows - 1, 1);
}

std::optional<int64_t> EndRows::RowThatAddsUp() const {
  const std::optional<int64_t> number = sum_.RowThatAddsUp();
  return number == kInnerRows ? std::nullopt : number;
}

}  // namespace optnoise::internal
