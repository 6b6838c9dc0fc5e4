#include "optnoise/mechanisms/statistics/internal/moments/spline.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace optnoise::internal {

Spline::Spline(std::vector<double> knots, int degree) : knots_(std::move(knots)), degree_(degree) {}

std::vector<ControlPoint> Spline::ControlPoints(double origin, double unit) const {
  std::vector<ControlPoint> points;
  for (const double knot : knots_) {
    const double x = (knot - origin) / unit;
    if (degree_ == 2 && !points.empty()) {
      const double last = points.back().first;
      points.push_back({(last + x) / 2, last * x});
    }
    points.push_back({x, x * x});
  }
  return points;
}

// The last share is what the others leave, so no rounding can change the total.
Spline::RowShares Spline::Split(double value) const {
  const size_t piece =
      std::upper_bound(knots_.begin() + 1, knots_.end() - 1, value) - (knots_.begin() + 1);
  const double t =
      std::clamp((value - knots_[piece]) / (knots_[piece + 1] - knots_[piece]), 0.0, 1.0);
  const double upper = std::rint((degree_ == 1 ? t : t * t) * kWholeRow);
  if (degree_ == 1) return {piece, {kWholeRow - upper, upper, 0}};
  const double lower = std::min(std::rint((1 - t) * (1 - t) * kWholeRow), kWholeRow - upper);
  return {2 * piece, {lower, kWholeRow - upper - lower, upper}};
}

}  // namespace optnoise::internal
