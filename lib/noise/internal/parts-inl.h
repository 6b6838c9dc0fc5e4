// Pieces that several families' formulas share. Highway includes this file once for each target.
#if defined(OPTNOISE_PARTS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef OPTNOISE_PARTS_INL_H_
#undef OPTNOISE_PARTS_INL_H_
#else
#define OPTNOISE_PARTS_INL_H_
#endif

#include "optnoise/lib/noise/internal/scalar/cuttable.h"
#include "optnoise/lib/sampling/internal/simd/formula-inl.h"

HWY_BEFORE_NAMESPACE();
namespace optnoise::internal::HWY_NAMESPACE {

// The tail probability whose size is drawn: the first uniform, squeezed into (tau, 1) by any cut.
template <class Draw>
HWY_INLINE typename Draw::Number TailUniform(Draw& draw) {
  if (draw.Count(TailCut::kIsCut) == 0) return draw.Uniform(0);
  return draw.Constant(TailCut::kDropped) + draw.Uniform(0) * draw.Constant(TailCut::kKept);
}

// Box-Muller: sets `count` (1 or 2) outputs to radius * (cos, sin) of a uniform angle. The angle is
// drawn in one quadrant, and the signs of uniforms `first` and `first + 1` choose the quadrant.
template <class Draw>
HWY_INLINE void SetCirclePoint(Draw& draw, size_t first, const typename Draw::Number& radius,
                               const typename Draw::Number& half_pi, size_t output, size_t count) {
  const auto angle = draw.Uniform(first + 1) * half_pi;
  draw.SetOutput(output, draw.Signed(first, radius * Cos(angle)));
  if (count == 2) draw.SetOutput(output + 1, draw.Signed(first + 1, radius * Sin(angle)));
}

}  // namespace optnoise::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
