// The error of one released value: noise, then rounding to the output's grid.
//
// For integers on a grid of 1, every figure is that of the whole numbers drawn. Otherwise the grid
// is about 2^-20 of the noise, and the figures are those of the noise, with error bars widened to
// cover the grid. They leave out the spacing of doubles, which is coarser for a value over 2^32
// times the noise, and saturation at the ends of the type.
#pragma once

#include <cstdint>
#include <memory>

namespace optnoise {

namespace internal {
class Noise;
}

class ErrorDistribution {
 public:
  // The error of `scale` times the noise.
  ErrorDistribution(std::shared_ptr<const internal::Noise> noise, bool integer, double scale = 1);

  double Density(double error) const;  // For integers, the chance of exactly this error.
  double Cdf(double error) const;
  double Quantile(double probability) const;  // NaN outside [0, 1].
  double Tail(double size) const;             // P(|error| > size)
  double Variance() const;
  double MeanAbsoluteError() const;
  // The covariance of two values of one release, before rounding. It is 0 unless the request only
  // adds, and it does not average out.
  double SharedVariance() const;
  double VarianceOfSum(int64_t values) const;  // Of that many values with this one's scale.
  // A bound that |error| keeps with at least this confidence, for `values` values at once. NaN if
  // the confidence is outside [0, 1] or there are no values.
  double ErrorBar(double confidence = 0.95, int64_t values = 1) const;
  double HardBound() const;  // No error is larger. Infinite unless the noise is truncated.

  // Every output is a multiple of this power of two.
  double spacing() const { return integer_ ? 1 : cell_; }
  double scale() const { return scale_; }
  bool integer() const { return integer_; }
  bool on_whole_numbers() const { return integer_ && cell_ == 1; }

 private:
  double SizeWithTail(double tail) const;
  double Moment(int power) const;
  double WithRounding(double size) const;

  std::shared_ptr<const internal::Noise> noise_;
  bool integer_;
  double scale_;
  double cell_;  // Of the grid. Integers have uniform low bits within a cell above 1.
};

}  // namespace optnoise
