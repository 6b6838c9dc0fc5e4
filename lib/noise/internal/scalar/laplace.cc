#include "optnoise/lib/noise/internal/scalar/laplace.h"

#include "optnoise/lib/sampling/internal/simd/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "optnoise/lib/noise/internal/scalar/laplace.cc"
#include <hwy/foreach_target.h>

#include "optnoise/lib/noise/internal/parts-inl.h"

HWY_BEFORE_NAMESPACE();
namespace optnoise::internal::HWY_NAMESPACE {
namespace {

enum : size_t { kScale = TailCut::kSize };

template <class Draw>
void Laplace(Draw& draw) {
  draw.SetOutput(0, draw.Signed(0, -Log(TailUniform(draw)) * draw.Constant(kScale)));
}
OPTNOISE_FILTER(Laplace)

}  // namespace
}  // namespace optnoise::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace optnoise::internal {

OPTNOISE_EXPORT_FORMULA(Laplace);

Transform LaplaceNoise::InCellsWithin(Grid grid, TailCut cut) const {
  const auto constants = [scale = scale_, grid, cut](Interval::Precision precision) {
    std::vector<Interval> all = cut.Constants(precision);
    all.push_back(Ldexp(Interval(scale, precision), -grid.exponent));
    return all;
  };
  return {.formula = kLaplace, .constants = constants};
}

}  // namespace optnoise::internal
#endif
