#include "optnoise/lib/noise/internal/scalar/gaussian.h"

#include <numbers>

#include "optnoise/lib/noise/internal/quiet_math.h"
#include "optnoise/lib/sampling/internal/simd/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "optnoise/lib/noise/internal/scalar/gaussian.cc"
#include <hwy/foreach_target.h>

#include "optnoise/lib/noise/internal/parts-inl.h"

HWY_BEFORE_NAMESPACE();
namespace optnoise::internal::HWY_NAMESPACE {
namespace {

enum : size_t { kTwiceVariance, kHalfPi };

// Two independent values from two uniforms.
template <class Draw>
void Gaussian(Draw& draw) {
  const auto radius = Sqrt(-Log(draw.Uniform(0)) * draw.Constant(kTwiceVariance));
  SetCirclePoint(draw, 0, radius, draw.Constant(kHalfPi), 0, 2);
}
OPTNOISE_FILTER(Gaussian)

}  // namespace
}  // namespace optnoise::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace optnoise::internal {

OPTNOISE_EXPORT_FORMULA(Gaussian);

using std::numbers::inv_sqrtpi;
using std::numbers::sqrt2;

double GaussianNoise::Density(double size) const {
  const double z = size / sigma_;
  return std::exp(-z * z / 2) * inv_sqrtpi / (sqrt2 * sigma_);
}

double GaussianNoise::Tail(double size) const { return std::erfc(size / (sqrt2 * sigma_)); }

double GaussianNoise::SizeWithTail(double tail) const { return sqrt2 * sigma_ * InverseErfc(tail); }

double GaussianNoise::Moment(double power) const {
  if (power == 2) return sigma_ * sigma_;
  return std::pow(sqrt2 * sigma_, power) * std::tgamma((power + 1) / 2) * inv_sqrtpi;
}

Transform GaussianNoise::InCells(Grid grid) const {
  return {kGaussian, 2, 2, [sigma = sigma_, grid](Interval::Precision precision) {
            const Interval cells = Ldexp(Interval(sigma, precision), -grid.exponent);
            return std::vector{2 * cells * cells, Interval::Pi(precision) / 2};
          }};
}

}  // namespace optnoise::internal
#endif
