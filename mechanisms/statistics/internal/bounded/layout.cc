#include "optnoise/mechanisms/statistics/internal/bounded/layout.h"

#include <algorithm>
#include <cmath>

namespace optnoise::internal {
namespace {

// What one row can add to a column's units. A mean is over the rows that have a value. A sum alone
// is over all rows, and one without a value adds 0.
struct RowRange {
  RowRange(const BoundedFigures& asked, size_t place)
      : column(place),
        over_present(asked.columns[place].has_mean),
        low(asked.columns[place].ToUnits(asked.columns[place].low)),
        high(asked.columns[place].ToUnits(asked.columns[place].high)) {
    if (over_present) return;
    low = std::min<int64_t>(low, 0);
    high = std::max<int64_t>(high, 0);
  }

  // on_units times the sum, plus per_row for each row that the range is over.
  Measurement Measure(int on_units, absl::int128 per_row, double scale) const {
    return {column, on_units, over_present ? per_row : 0, over_present ? 0 : per_row, scale};
  }

  // The figures, from the sum of (value - origin) and the number of rows.
  TotalsLayout::Column Figures(const LinearForm& shifted, int64_t origin,
                               const LinearForm& rows) const {
    const LinearForm above_low = shifted.Plus(static_cast<double>(origin - low), rows);
    return {shifted.Plus(static_cast<double>(origin), rows),
            above_low.Times(1 / static_cast<double>(high - low)), rows};
  }

  size_t column;
  bool over_present;
  int64_t low;
  int64_t high;
};

double ScaleFor(int64_t units) { return ToDouble(Rational(units), Rounding::kUp); }

LinearForm Append(const Measurement& measurement, TotalsLayout& layout) {
  layout.measurements.push_back(measurement);
  return LinearForm(layout.measurements.size() - 1);
}

TotalsLayout FromBounds(const BoundedFigures& asked, bool from_both) {
  TotalsLayout layout;
  double total_weight = 0;
  for (size_t place = 0; place < asked.columns.size(); ++place) {
    const RowRange range(asked, place);
    const double width = ScaleFor(range.high - range.low);
    layout.starts.push_back(layout.measurements.size());
    const LinearForm above = Append(range.Measure(1, -range.low, width), layout);
    const LinearForm second =
        Append(from_both ? range.Measure(-1, absl::int128(width) + range.low, width)
                         : range.Measure(0, 1, 1),
               layout);
    LinearForm rows = from_both ? above.Plus(1, second).Times(1 / width) : second;
    layout.columns.push_back(range.Figures(above, range.low, rows));
    if (!asked.count) continue;
    if (range.over_present) rows = rows.Plus(1, Append({place, 0, -1, 1}, layout));
    // Every column gives a count, from two noises or three. They weigh by their precision.
    const double weight = range.over_present ? 2 : 3;
    layout.count = layout.count.Plus(weight, rows);
    total_weight += weight;
  }
  if (total_weight > 0) layout.count = layout.count.Times(1 / total_weight);
  return layout;
}

}  // namespace

absl::int128 Measurement::Of(const BoundedTotals& group) const {
  if (group.columns.empty()) return on_rows * group.rows;
  const ColumnTotal& total = group.columns[column];
  return on_units * total.units + on_present * total.present + on_rows * group.rows;
}

LinearForm LinearForm::Plus(double factor, const LinearForm& other) const {
  LinearForm sum = *this;
  for (const Term& term : other.terms_) {
    const auto same = std::find_if(sum.terms_.begin(), sum.terms_.end(),
                                   [&term](const Term& own) { return own.index == term.index; });
    (same == sum.terms_.end() ? sum.terms_.emplace_back(Term{term.index, 0}) : *same).weight +=
        factor * term.weight;
  }
  std::erase_if(sum.terms_, [](const Term& term) { return term.weight == 0; });
  return sum;
}

double LinearForm::Of(const double* measurements) const {
  double sum = 0;
  for (const Term& term : terms_) sum += term.weight * measurements[term.index];
  return sum;
}

double LinearForm::RoundingError(const double* measurements) const {
  double size = 0;
  for (const Term& term : terms_) size += std::abs(term.weight * measurements[term.index]);
  return 0x1p-51 * static_cast<double>(terms_.size()) * size;
}

double LinearForm::WeightOf(size_t index) const {
  for (const Term& term : terms_) {
    if (term.index == index) return term.weight;
  }
  return 0;
}

TotalsLayout TotalsLayout::Box(const BoundedFigures& asked, bool centre_sums) {
  TotalsLayout layout;
  if (asked.count || centre_sums) layout.count = Append({.on_rows = 1}, layout);
  for (size_t place = 0; place < asked.columns.size(); ++place) {
    const RowRange range(asked, place);
    const int64_t centre = range.over_present || centre_sums ? (range.low + range.high) / 2 : 0;
    const double reach = ScaleFor(std::max(range.high - centre, centre - range.low));
    const LinearForm centred = Append(range.Measure(1, -centre, reach), layout);
    const LinearForm rows =
        range.over_present ? Append(range.Measure(0, 1, 1), layout) : layout.count;
    layout.columns.push_back(range.Figures(centred, centre, rows));
  }
  return layout;
}

TotalsLayout TotalsLayout::Simplex(const BoundedFigures& asked) { return FromBounds(asked, true); }
TotalsLayout TotalsLayout::Pairs(const BoundedFigures& asked) { return FromBounds(asked, false); }

std::vector<double> TotalsLayout::Scales() const {
  std::vector<double> scales;
  scales.reserve(measurements.size());
  for (const Measurement& measurement : measurements) scales.push_back(measurement.scale);
  return scales;
}

}  // namespace optnoise::internal
