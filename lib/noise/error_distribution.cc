#include "optnoise/lib/noise/error_distribution.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "optnoise/lib/noise/internal/noise.h"
#include "optnoise/lib/sampling/internal/grid.h"

namespace optnoise {
namespace {

using internal::Grid;
using internal::Noise;

constexpr double kNotANumber = std::numeric_limits<double>::quiet_NaN();

}  // namespace

ErrorDistribution::ErrorDistribution(std::shared_ptr<const Noise> noise, bool integer, double scale)
    : noise_(std::move(noise)),
      integer_(integer),
      scale_(scale),
      cell_(Grid::For(integer, noise_->TypicalSize() * scale).spacing()) {}

double ErrorDistribution::Density(double error) const {
  const double size = std::abs(error);
  if (std::isnan(size)) return kNotANumber;
  if (std::isinf(size) || (integer_ && size != std::floor(size))) return 0;
  if (!on_whole_numbers()) return noise_->Density(size / scale_) / scale_;
  return size == 0 ? 1 - Tail(0) : (Tail(size - 1) - Tail(size)) / 2;
}

double ErrorDistribution::Tail(double size) const {
  if (std::isnan(size)) return kNotANumber;
  if (size < 0 || std::isinf(size)) return size < 0 ? 1 : 0;
  return noise_->Tail((on_whole_numbers() ? std::floor(size) + 0.5 : size) / scale_);
}

double ErrorDistribution::Cdf(double error) const {
  if (error >= 0) return 1 - Tail(error) / 2;
  return Tail(on_whole_numbers() ? -std::floor(error) - 1 : -error) / 2;
}

// The least size whose tail is at most `tail`.
double ErrorDistribution::SizeWithTail(double tail) const {
  const double size = noise_->SizeWithTail(tail) * scale_;
  if (!on_whole_numbers() || std::isinf(size)) return size;
  const double whole = std::max(0.0, std::ceil(size - 0.5 - 1e-7));
  return Tail(whole) <= tail ? whole : whole + 1;
}

double ErrorDistribution::Quantile(double probability) const {
  if (!(probability >= 0 && probability <= 1)) return kNotANumber;
  const double size = SizeWithTail(2 * std::min(probability, 1 - probability));
  return probability < 0.5 ? 0 - size : size;
}

double ErrorDistribution::Moment(int power) const {
  if (on_whole_numbers()) return noise_->RoundedMoment(power, scale_);
  return noise_->Moment(power) * std::pow(scale_, power);
}

double ErrorDistribution::Variance() const { return Moment(2); }
double ErrorDistribution::MeanAbsoluteError() const { return Moment(1); }

double ErrorDistribution::SharedVariance() const {
  if (noise_->Correlation() == 0) return 0;
  return std::min(Variance(), noise_->Correlation() * noise_->Moment(2) * scale_ * scale_);
}

double ErrorDistribution::VarianceOfSum(int64_t values) const {
  const auto count = static_cast<double>(values);
  return count * (Variance() + (count - 1) * SharedVariance());
}

// Rounding moves a real by at most half a cell, and the low bits of a wide integer by a whole one.
double ErrorDistribution::WithRounding(double size) const {
  if (on_whole_numbers()) return size;
  return integer_ ? std::floor(size + cell_) : size + cell_ / 2;
}

double ErrorDistribution::ErrorBar(double confidence, int64_t values) const {
  if (!(confidence >= 0 && confidence <= 1) || values < 1) return kNotANumber;
  const auto count = static_cast<double>(values);
  // Dependent noise gets the union bound.
  const double tail = noise_->independent() && values > 1
                          ? -std::expm1(std::log(confidence) / count)
                          : (1 - confidence) / count;
  return WithRounding(SizeWithTail(tail));
}

double ErrorDistribution::HardBound() const {
  const double bound = noise_->HardBound() * scale_;
  return WithRounding(on_whole_numbers() ? std::floor(bound + 0.5) : bound);
}

}  // namespace optnoise
