// Compiles a transform, written once, into the filter for every SIMD target and the fallback.
// lib/noise/laplace.cc is the shortest example.
//
// A formula is `template <class Draw> void Name(Draw& draw)`. It reads uniforms and constants from
// the draw (see ExactDraw), combines them with + - * /, Log, Exp, Sqrt, Sin, Cos, Floor and
// IfBelow, and sets each output. Literals must be doubles that are meant exactly. It never branches
// on a number, so its time does not depend on the noise.
//
// Highway includes this file once for each target.
#if defined(OPTNOISE_FORMULA_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef OPTNOISE_FORMULA_INL_H_
#undef OPTNOISE_FORMULA_INL_H_
#else
#define OPTNOISE_FORMULA_INL_H_
#endif

#include "optnoise/lib/sampling/internal/interleaved-inl.h"

HWY_BEFORE_NAMESPACE();
namespace optnoise::HWY_NAMESPACE {

// Reorders each group from one row of draws for each output to one row of outputs for each draw.
HWY_INLINE void Transpose(const FilterBatch& batch, double* values) {
  const Doubles tag;
  const size_t outputs = batch.outputs;
  for (size_t group = 0; group < batch.groups; ++group, values += kGroup * outputs) {
    for (size_t i = 0; i < kGroup * outputs; i += kLanes) {
      hn::StoreU(hn::LoadU(tag, values + i), tag, batch.scratch + i);
    }
    for (size_t draw = 0; outputs <= 4 && draw < kGroup; draw += kLanes) {
      const Vector first = hn::LoadU(tag, batch.scratch + draw);
      const Vector second = hn::LoadU(tag, batch.scratch + kGroup + draw);
      const Vector last = hn::LoadU(tag, batch.scratch + (outputs - 1) * kGroup + draw);
      double* row = values + outputs * draw;
      if (outputs == 2) {
        hn::StoreInterleaved2(first, second, tag, row);
      } else if (outputs == 3) {
        hn::StoreInterleaved3(first, second, last, tag, row);
      } else {
        const Vector third = hn::LoadU(tag, batch.scratch + 2 * kGroup + draw);
        hn::StoreInterleaved4(first, second, third, last, tag, row);
      }
    }
    for (size_t output = 0; outputs > 4 && output < outputs; ++output) {
      HWY_UNROLL(8)
      for (size_t draw = 0; draw < kGroup; ++draw) {
        values[draw * outputs + output] = batch.scratch[output * kGroup + draw];
      }
    }
  }
}

// Narrow targets have too few registers to gain from interleaving.
using WidestDraw = std::conditional_t<(kLanes > 2), InterleavedDraw, BallDraw>;

template <void (*kWidest)(WidestDraw&), void (*kSingle)(BallDraw&)>
HWY_INLINE void RunFilter(const FilterBatch batch) {
  const size_t draws = batch.groups * kGroup;
  size_t first = 0;
  if constexpr (!std::is_same_v<WidestDraw, BallDraw>) {
    for (; first + kChains * kLanes <= draws; first += kChains * kLanes) {
      WidestDraw draw(batch, first);
      kWidest(draw);
    }
  }
  for (; first < draws; first += kLanes) {
    BallDraw draw(batch, first);
    kSingle(draw);
  }
  if (batch.outputs == 1) return;
  Transpose(batch, batch.middles);
  Transpose(batch, batch.radii);
}

}  // namespace optnoise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#ifndef OPTNOISE_FILTER
// After the formula, inside HWY_NAMESPACE.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a template.
#define OPTNOISE_FILTER(Name)                               \
  HWY_FLATTEN void Name##Filter(const FilterBatch& batch) { \
    RunFilter<Name<WidestDraw>, Name<BallDraw>>(batch);     \
  }
// NOLINTEND(bugprone-macro-parentheses)

// Under HWY_ONCE: defines the Formula k<Name>.
#define OPTNOISE_EXPORT_FORMULA(Name)                                       \
  HWY_EXPORT(Name##Filter);                                                 \
  constexpr Formula k##Name = {[](const FilterBatch& batch) {               \
                                 HWY_DYNAMIC_DISPATCH(Name##Filter)(batch); \
                               },                                           \
                               HWY_STATIC_DISPATCH(Name) < ExactDraw > }
#endif

#endif
