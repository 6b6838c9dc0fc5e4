#include "optnoise/lib/noise/internal/scalar/laplace.h"

#include "optnoise/lib/sampling/internal/simd/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "optnoise/lib/noise/internal/scalar/laplace.cc"
#include <hwy/foreach_target.h>

#include "optnoise/lib/noise/internal/parts-inl.h"

HWY_BEFORE_NAMESPACE();
namespace optnoise::internal::HWY_NAMESPACE {
namespace {

enum : size_t { kScale, kConstants };

template <class Draw>
void Laplace(Draw& draw) {
  draw.SetOutput(0, draw.Signed(0, -Log(TailUniform(draw, kConstants)) * draw.Constant(kScale)));
}
OPTNOISE_FILTER(Laplace)

}  // namespace
}  // namespace optnoise::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace optnoise::internal {

OPTNOISE_EXPORT_FORMULA(Laplace);

Transform LaplaceNoise::InCells(Grid grid) const {
  return {.formula = kLaplace, .constants = [scale = scale_, grid](Interval::Precision precision) {
            return std::vector{Ldexp(Interval(scale, precision), -grid.exponent)};
          }};
}

}  // namespace optnoise::internal
#endif
