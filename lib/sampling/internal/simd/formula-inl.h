// Compiles a transform, written once, into the filter for every SIMD target and the fallback.
// lib/noise/internal/scalar/laplace.cc is the shortest example.
//
// A formula is `template <class Draw> void Name(Draw& draw)`. It reads uniforms and constants from
// the draw (see ExactDraw), combines them with + - * /, Log, Exp, Sqrt, Sin, Cos, Floor, Min and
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

#include "optnoise/lib/sampling/internal/simd/interleaved-inl.h"

HWY_BEFORE_NAMESPACE();
namespace optnoise::internal::HWY_NAMESPACE {

// Transpose, for a group that fits in registers.
template <size_t kOutputs>
HWY_INLINE void TransposeFew(size_t groups, double* values) {
  constexpr size_t kRow = kGroup / kLanes;
  const Doubles tag;
  for (; groups > 0; --groups, values += kGroup * kOutputs) {
    Vector all[kOutputs * kRow];  // As a template argument, the type would lose its attributes.
    HWY_UNROLL(32)
    for (size_t i = 0; i < kOutputs * kRow; ++i) all[i] = hn::LoadU(tag, values + i * kLanes);
    HWY_UNROLL(8)
    for (size_t i = 0; i < kRow; ++i) {
      const Vector* column = all + i;
      double* rows = values + i * kLanes * kOutputs;
      if constexpr (kOutputs == 2) {
        hn::StoreInterleaved2(column[0], column[kRow], tag, rows);
      } else if constexpr (kOutputs == 3) {
        hn::StoreInterleaved3(column[0], column[kRow], column[2 * kRow], tag, rows);
      } else {
        hn::StoreInterleaved4(column[0], column[kRow], column[2 * kRow], column[3 * kRow], tag,
                              rows);
      }
    }
  }
}

// Reorders each group from one row of draws for each output to one row of outputs for each draw.
HWY_INLINE void Transpose(const FilterBatch& batch, double* values) {
  const Doubles tag;
  const size_t outputs = batch.outputs;
  if (outputs == 2) return TransposeFew<2>(batch.groups, values);
  if (outputs == 3) return TransposeFew<3>(batch.groups, values);
  if (outputs == 4) return TransposeFew<4>(batch.groups, values);
  for (size_t group = 0; group < batch.groups; ++group, values += kGroup * outputs) {
    for (size_t i = 0; i < kGroup * outputs; i += kLanes) {
      hn::StoreU(hn::LoadU(tag, values + i), tag, batch.scratch + i);
    }
    for (size_t output = 0; output < outputs; ++output) {
      HWY_UNROLL(8)
      for (size_t draw = 0; draw < kGroup; ++draw) {
        values[draw * outputs + output] = batch.scratch[output * kGroup + draw];
      }
    }
  }
}

// Narrow targets have too few registers to gain from interleaving.
using WidestDraw = std::conditional_t<(kLanes > 2), InterleavedDraw, BallDraw>;

template <class Widest, void (*kWidest)(Widest&), void (*kSingle)(BallDraw&)>
HWY_INLINE void RunFilter(const FilterBatch batch) {
  FilterBatch rest = batch;
  if constexpr (!std::is_same_v<Widest, BallDraw>) {
    // From the start of a group, the chains' addresses are cheap to work out.
    constexpr size_t kDraws = kChains * kLanes;
    for (; rest.groups >= kDraws / kGroup; rest.groups -= kDraws / kGroup) {
      Widest draw(rest);
      kWidest(draw);
      rest.words += kDraws * batch.uniforms;
      rest.middles += kDraws * batch.outputs;
      rest.radii += kDraws * batch.outputs;
    }
  }
  for (size_t first = 0; first < rest.groups * kGroup; first += kLanes) {
    BallDraw draw(rest, first);
    kSingle(draw);
  }
  if (batch.outputs == 1) return;
  Transpose(batch, batch.middles);
  Transpose(batch, batch.radii);
}

}  // namespace optnoise::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#ifndef OPTNOISE_FILTER
// After the formula, inside HWY_NAMESPACE.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a template.
#define OPTNOISE_FILTER_ON(Name, Draw)                      \
  HWY_FLATTEN void Name##Filter(const FilterBatch& batch) { \
    RunFilter<Draw, Name<Draw>, Name<BallDraw>>(batch);     \
  }
#define OPTNOISE_FILTER(Name) OPTNOISE_FILTER_ON(Name, WidestDraw)
// One vector at a time, for long draws, of which a block holds too few to interleave.
#define OPTNOISE_PLAIN_FILTER(Name) OPTNOISE_FILTER_ON(Name, BallDraw)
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
