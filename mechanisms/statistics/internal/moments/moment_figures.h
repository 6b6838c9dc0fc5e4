// A mean, variance and standard deviation from the noisy totals of a spline. It is post-processing.
#pragma once

#include <absl/types/span.h>

#include "optnoise/mechanisms/queries/released_table.h"
#include "optnoise/mechanisms/statistics/internal/moments/spline.h"
#include "optnoise/mechanisms/statistics/internal/statistic.h"

namespace optnoise::internal {

// The totals of one group, in rows, at some consecutive control points.
struct NoisyControls {
  absl::Span<const ControlPoint> points;
  absl::Span<const double> measured;   // With independent noise of mean zero. For the intervals.
  absl::Span<const double> estimated;  // The best guesses, none negative. For the values.
  // Any weighted sum of the noises is within this times the weights' L2 norm, 95% of the time.
  double bar;
  // This share of the rows may be missing from the totals, and lie anywhere among the points.
  double scaled_away;
};

// Values are origin + unit * x. Intervals lie within what the first and last points allow, and are
// all of that if the noise could hide the whole group.
class MomentFigures {
 public:
  MomentFigures(const NoisyControls& controls, double origin, double unit);

  // For kMean, and in degree 2 also for kVariance and kStddev.
  Figure Of(FigureKind kind) const;
  // Whether the rows stand out from the noise enough for the mean's interval to say anything.
  bool has_rows() const;

 private:
  Figure Mean(double bar) const;
  Figure Variance() const;

  NoisyControls controls_;
  double origin_;
  double unit_;
};

}  // namespace optnoise::internal
