// Tells which of a spline's noisy totals hold rows, and so chooses the bounds after the noise.
//
// A far control point multiplies its noise by its distance, so it should count only as far as it
// is likely to have rows. All of this is post-processing: it tunes the error and nothing else.
#pragma once

#include <absl/types/span.h>

#include <cstddef>
#include <vector>

namespace optnoise::internal {

class ControlEstimates {
 public:
  // `measured` has `controls` totals for each group in turn, with noise of that deviation. The
  // first and last control points collect all that lies beyond the others.
  ControlEstimates(absl::Span<const double> measured, size_t controls, int degree,
                   double deviation);

  // The control points from `first` to `last`.
  struct Stretch {
    size_t first;
    size_t last;
  };
  // Where the table has rows. It has too few to tell if first > last.
  Stretch table() const { return table_; }

  struct Group {
    std::vector<double> rows;  // At each control point. None is negative.
    Stretch stretch;           // Where the table may have rows, or this group clearly has.
    // Rows that clearly lie beyond all the knots. They are counted at the stretch's ends.
    double beyond_below = 0;
    double beyond_above = 0;
  };
  Group ForGroup(size_t group) const;

 private:
  double RowsOf(absl::Span<const double> totals) const;

  absl::Span<const double> measured_;
  double deviation_;
  double clear_;  // No noise in any group is likely to reach this.
  std::vector<double> table_totals_;
  std::vector<double> table_rows_;  // The posterior means.
  Stretch table_;
  Stretch possible_;
};

}  // namespace optnoise::internal
