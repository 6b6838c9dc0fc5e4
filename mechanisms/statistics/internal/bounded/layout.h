// What is measured of each group, and how the figures follow from the noisy measurements.
//
// Measurements are whole numbers, and linear in the rows. So a person with r rows in a group moves
// them by the sum of r one-row moves, and each layout only has to bound the move of one row.
#pragma once

#include <absl/numeric/int128.h>

#include <utility>
#include <vector>

#include "optnoise/mechanisms/statistics/internal/bounded/bounded_figures.h"

namespace optnoise::internal {

struct Measurement {
  absl::int128 Of(const BoundedTotals& group) const;

  size_t column = 0;
  int on_units = 0;
  absl::int128 on_present = 0;
  absl::int128 on_rows = 0;
  double scale = 1;  // One row moves it by at most this.
};

// A weighted sum of one group's measurements.
class LinearForm {
 public:
  struct Term {
    size_t index;
    double weight;
  };

  LinearForm() = default;
  explicit LinearForm(size_t index) : terms_{{index, 1}} {}

  LinearForm Plus(double factor, const LinearForm& other) const;
  LinearForm Times(double factor) const { return LinearForm().Plus(factor, *this); }
  double Of(const double* measurements) const;
  double RoundingError(const double* measurements) const;  // A bound on that of Of.
  double WeightOf(size_t index) const;
  const std::vector<Term>& terms() const { return terms_; }

 private:
  std::vector<Term> terms_;  // No index twice, and no weight of 0.
};

struct TotalsLayout {
  struct Column {
    LinearForm units;  // The sum.
    // For a mean: the sum of the values mapped onto [0, 1], and how many there are.
    LinearForm shares;
    LinearForm present;

    // The mean's error times `present`, if the true mean is at this place in [0, 1].
    LinearForm MeanError(double place) const { return shares.Plus(-place, present); }
  };

  // In units of the scales, one row moves every measurement by at most 1. A mean's sum is centred
  // on the middle of its bounds, which halves its scale. With `centre_sums` so is every other sum,
  // and they share a measured count to undo that.
  static TotalsLayout Box(const BoundedFigures& asked, bool centre_sums);
  // For each column: the distances of its values from the lower bound, those from the upper bound,
  // and the rows without a value if a count needs them. In units of the scales, one row moves these
  // by 1 in all.
  static TotalsLayout Simplex(const BoundedFigures& asked);
  // Simplex, with the number of values in place of the second measurement. For each column, one row
  // either adds 1 to that and up to a scale to the first, or adds 1 to the third.
  static TotalsLayout Pairs(const BoundedFigures& asked);

  std::vector<double> Scales() const;

  std::vector<Measurement> measurements;
  std::vector<size_t> starts;  // In Simplex and Pairs, each column's first measurement.
  LinearForm count;
  std::vector<Column> columns;  // One for each of BoundedFigures::columns.
};

}  // namespace optnoise::internal
