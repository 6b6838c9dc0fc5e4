#include "optnoise/mechanisms/statistics/internal/moments/moment_figures.h"

#include <algorithm>
#include <cmath>

namespace optnoise::internal {
namespace {

// A variance is a mean of squared distances from the true mean, which is tried across a wider
// interval. With Laplace or Gaussian noise that misses under 0.3%, and the wider bar under 4.4%.
constexpr double kBarsAroundTheMean = 2;
constexpr double kBarsForTheVariance = 1.05;
constexpr int kMeansTried = 16;

// The mean of coefficient(point) over the rows, with Fieller's interval: at the true mean r, the
// sum of (coefficient - r) * measured is noise alone, and so within bar * |coefficient - r|.
template <class Coefficient>
Figure MeanOverRows(const NoisyControls& controls, double bar, const Coefficient& coefficient) {
  double estimated_rows = 0;
  double estimated_sum = 0;
  double rows = 0;
  double sum = 0;
  for (size_t j = 0; j < controls.points.size(); ++j) {
    const double c = coefficient(controls.points[j]);
    estimated_rows += controls.estimated[j];
    estimated_sum += c * controls.estimated[j];
    rows += controls.measured[j];
    sum += c * controls.measured[j];
  }
  const double value = estimated_rows > 0 ? estimated_sum / estimated_rows : 0;
  const double a = rows * rows - bar * bar * static_cast<double>(controls.points.size());
  if (rows <= 0 || a <= 0) return {value, -HUGE_VAL, HUGE_VAL};
  // With r = sum / rows + d, the condition is a d^2 + 2 b d <= c.
  double b = 0;
  double c = 0;
  for (const ControlPoint& point : controls.points) {
    const double off = bar * (coefficient(point) - sum / rows);
    b += bar * off;
    c += off * off;
  }
  const double root = std::sqrt(b * b + a * c);
  return {value, sum / rows - (b + root) / a, sum / rows - (b - root) / a};
}

// Clamps all three to [least, most], lets that share of the rows lie anywhere up to `farthest`, and
// stretches the interval to the value.
Figure Confined(Figure figure, double least, double most, double share, double farthest) {
  const double value = std::clamp(figure.value, least, most);
  const double low = std::clamp(figure.low, least, value);
  const double high = std::clamp(figure.high, value, most);
  return {value, low - share * (low - least),
          std::min(most, high + share * std::max(0.0, farthest - high))};
}

}  // namespace

MomentFigures::MomentFigures(const NoisyControls& controls, double origin, double unit)
    : controls_(controls), origin_(origin), unit_(unit) {}

bool MomentFigures::has_rows() const {
  return std::isfinite(
      MeanOverRows(controls_, controls_.bar, [](ControlPoint) { return 1.0; }).low);
}

Figure MomentFigures::Mean(double bar) const {
  return MeanOverRows(controls_, bar, [](ControlPoint point) { return point.first; });
}

Figure MomentFigures::Variance() const {
  const double least = controls_.points.front().first;
  const double most = controls_.points.back().first;
  const Figure mean = Confined(Mean(kBarsAroundTheMean * controls_.bar), least, most, 0, most);
  const auto around = [&](double centre) {
    return MeanOverRows(controls_, kBarsForTheVariance * controls_.bar, [=](ControlPoint point) {
      return point.second - 2 * centre * point.first + centre * centre;
    });
  };
  Figure variance = around(mean.value);
  for (int i = 0; i <= kMeansTried; ++i) {
    const Figure other =
        around(std::lerp(mean.low, mean.high, static_cast<double>(i) / kMeansTried));
    variance.low = std::min(variance.low, other.low);
    variance.high = std::max(variance.high, other.high);
  }
  // With more rows, the variance is at most their mean squared distance from the old mean.
  const double farthest = std::max(mean.high - least, most - mean.low);
  return Confined(variance, 0, (most - least) * (most - least) / 4, controls_.scaled_away,
                  farthest * farthest);
}

Figure MomentFigures::Of(FigureKind kind) const {
  const auto mapped = [](const Figure& figure, const auto& map) {
    return Figure{map(figure.value), map(figure.low), map(figure.high)};
  };
  if (kind == FigureKind::kVariance) {
    return mapped(Variance(), [&](double variance) { return variance * unit_ * unit_; });
  }
  if (kind == FigureKind::kStddev) {
    return mapped(Variance(), [&](double variance) { return std::sqrt(variance) * unit_; });
  }
  const double most = controls_.points.back().first;
  return mapped(Confined(Mean(controls_.bar), controls_.points.front().first, most,
                         controls_.scaled_away, most),
                [&](double x) { return origin_ + unit_ * x; });
}

}  // namespace optnoise::internal
