#include "optnoise/mechanisms/response/internal/dice.h"

#include "optnoise/lib/sampling/internal/simd/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "optnoise/mechanisms/response/internal/dice.cc"
#include <hwy/foreach_target.h>

#include "optnoise/lib/sampling/internal/simd/formula-inl.h"

HWY_BEFORE_NAMESPACE();
namespace optnoise::internal::HWY_NAMESPACE {
namespace {

enum : size_t { kTotalWeight, kLast };

// T(U) = min(floor(U * total), last): each face below the last has a chance of 1 / total.
template <class Draw>
void Die(Draw& draw) {
  const typename Draw::Number place = draw.Uniform(0) * draw.Constant(kTotalWeight);
  draw.SetOutput(0, IfBelow(place, draw.Constant(kLast), Floor(place), draw.Constant(kLast)));
}
OPTNOISE_FILTER(Die)

}  // namespace
}  // namespace optnoise::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace optnoise::internal {

OPTNOISE_EXPORT_FORMULA(Die);

Sampler LoadedDie(int32_t last, double epsilon, int32_t times, int32_t over) {
  return Sampler({.formula = kDie, .constants = [=](Interval::Precision precision) {
                    const Interval heavy = Exp(Interval(epsilon, precision)) * times / over;
                    return std::vector{heavy + last, Interval(last, precision)};
                  }});
}

Sampler FairDie(int32_t faces) { return LoadedDie(faces - 1, 0, 1, 1); }

}  // namespace optnoise::internal
#endif
