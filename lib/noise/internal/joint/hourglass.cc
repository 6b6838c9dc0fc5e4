#include "optnoise/lib/noise/internal/joint/hourglass.h"

#include "optnoise/lib/sampling/internal/simd/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "optnoise/lib/noise/internal/joint/hourglass.cc"
#include <hwy/foreach_target.h>

#include "optnoise/lib/sampling/internal/simd/formula-inl.h"

HWY_BEFORE_NAMESPACE();
namespace optnoise::internal::HWY_NAMESPACE {
namespace {

enum : size_t { kPerEpsilon, kBandShift, kGeometricShift, kGamma, kCells };

// For k >= 1, both |K| and |G| reach k with a chance of exp(shift - epsilon k). The place within
// the band has a uniform of its own, for the reason in staircase/timing.h.
template <class Draw>
void Hourglass(Draw& draw) {
  const auto per_epsilon = draw.Constant(kPerEpsilon);
  const auto band = Floor((draw.Constant(kBandShift) - Log(draw.Uniform(0))) * per_epsilon);
  const auto geometric =
      Floor((draw.Constant(kGeometricShift) - Log(draw.Uniform(1))) * per_epsilon);
  const auto gamma = draw.Constant(kGamma);
  const auto place = draw.Uniform(2);
  const auto steps = IfBelow(band, 0.5, place * gamma, band - 1 + gamma + place);
  draw.SetOutput(0, draw.Signed(0, steps * draw.Constant(kCells)));
  draw.SetOutput(1, draw.Signed(0, band) + draw.Signed(1, geometric));
}
OPTNOISE_FILTER(Hourglass)

}  // namespace
}  // namespace optnoise::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace optnoise::internal {

OPTNOISE_EXPORT_FORMULA(Hourglass);

Transform HourglassNoise::InCells(Grid grid) const {
  const auto constants = [noise = *this, grid](Interval::Precision precision) {
    const Interval epsilon(noise.epsilon_, precision);
    const Interval gamma(noise.gamma_, precision);
    const Interval outer = 1 / Expm1(epsilon);
    const Interval cells = Ldexp(Interval(1, precision), -grid.exponent);
    const auto shift = [&outer](const Interval& lowest) {
      return Log1p((1 - lowest) / (lowest + outer));
    };
    return std::vector{1 / epsilon, shift(gamma), shift(Interval(0.5, precision)), gamma, cells};
  };
  return {.formula = kHourglass, .uniforms = 3, .outputs = 2, .constants = constants};
}

// Z and M - Z have one variance, so Z and M have a covariance of half the variance of M.
double HourglassNoise::Variance(double on_sum, double on_count) const {
  const double outer = 1 / std::expm1(epsilon_);
  const double squares = outer * (1 + outer) * (1 + 2 * outer);  // The sum of k^2 e^(-epsilon k).
  const double of_count = squares / (gamma_ + outer) + squares / (0.5 + outer);
  return on_sum * on_sum * OfSum().Moment(2) + on_count * (on_sum + on_count) * of_count;
}

}  // namespace optnoise::internal
#endif
