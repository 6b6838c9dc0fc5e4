// The parts of a formula for joint noise. Highway includes this file once for each target.
#if defined(OPTNOISE_RADIUS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef OPTNOISE_RADIUS_INL_H_
#undef OPTNOISE_RADIUS_INL_H_
#else
#define OPTNOISE_RADIUS_INL_H_
#endif

#include <algorithm>

#include "optnoise/lib/noise/internal/joint/body.h"
#include "optnoise/lib/noise/internal/parts-inl.h"

HWY_BEFORE_NAMESPACE();
namespace optnoise::internal::HWY_NAMESPACE {

template <class Draw>
HWY_INLINE typename Draw::Number OwnConstant(Draw& draw, size_t index) {
  return draw.Constant(draw.Count(RadiusLaw::kFirstOwn) + index);
}

// Adds term(draw, i) for i < count in runs, so that rounding grows with the root of the count.
template <auto kTerm, class Draw>
HWY_INLINE typename Draw::Number Sum(Draw& draw, size_t count) {
  const size_t run = count > 4096 ? 256 : 32;
  typename Draw::Number total = 0;
  for (size_t first = 0; first < count; first += run) {
    auto part = kTerm(draw, first);
    for (size_t i = first + 1; i < std::min(count, first + run); ++i) part = part + kTerm(draw, i);
    total = first == 0 ? part : total + part;
  }
  return total;
}

// K is J plus dimension + 1 geometric variables: see staircase/eulerian.h.
template <class Draw>
HWY_INLINE typename Draw::Number RadiusTerm(Draw& draw, size_t i) {
  const size_t first = draw.Count(RadiusLaw::kFirstUniform);
  auto exponential = -Log(draw.Uniform(first + 1 + i)) * draw.Constant(RadiusLaw::kPerEpsilon);
  if (draw.Count(RadiusLaw::kIsStepped) == 0) return exponential;
  if (i == draw.outputs()) return Floor(exponential) + draw.Constant(RadiusLaw::kGamma);
  return Floor(exponential) +
         IfBelow(draw.Uniform(first), draw.Constant(RadiusLaw::kFirstTail + i), 1, 0);
}

template <class Draw>
HWY_INLINE typename Draw::Number Radius(Draw& draw) {
  return Sum<RadiusTerm<Draw>>(draw, draw.outputs() + 1) * draw.Constant(RadiusLaw::kUnit);
}

template <class Draw>
HWY_INLINE void ScaleOutputs(Draw& draw, const typename Draw::Number& factor) {
  for (size_t i = 0; i < draw.outputs(); ++i) draw.SetOutput(i, draw.Output(i) * factor);
}

}  // namespace optnoise::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
