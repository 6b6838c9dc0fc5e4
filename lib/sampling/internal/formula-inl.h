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

#include "optnoise/lib/sampling/internal/ball-inl.h"

HWY_BEFORE_NAMESPACE();
namespace optnoise::HWY_NAMESPACE {

// The filter's view of as many draws as a vector has lanes.
class BallDraw {
 public:
  using Number = Ball;

  HWY_INLINE BallDraw(const FilterBatch& batch, const uint64_t* words, double* middles,
                      double* radii)
      : constants_(batch.constants),
        outputs_(batch.outputs),
        words_(words),
        middles_(middles),
        radii_(radii) {}

  HWY_INLINE size_t outputs() const { return outputs_; }
  HWY_INLINE size_t constants() const { return constants_.size(); }
  HWY_INLINE Ball Constant(size_t index) const {
    return {Splat(constants_[index].middle), Splat(constants_[index].radius)};
  }
  // The radius covers the conversion to a double and all the places not yet drawn.
  HWY_INLINE Ball Uniform(size_t index) const {
    const auto digits = hn::And(Word(index), hn::Set(Words(), kUniformMask));
    const Vector middle =
        hn::Mul(hn::ConvertTo(Doubles(), hn::BitCast(hn::RebindToSigned<Doubles>(), digits)),
                Splat(0x1p-63));
    return {middle, hn::MulAdd(middle, Splat(kRounding), Splat(0x1p-63))};
  }
  HWY_INLINE Ball Signed(size_t index, Ball size) const {
    const auto sign = hn::AndNot(hn::Set(Words(), kUniformMask), Word(index));
    return {hn::Xor(size.middle, hn::BitCast(Doubles(), sign)), size.radius};
  }
  HWY_INLINE void SetOutput(size_t index, Ball value) {
    hn::StoreU(value.middle, Doubles(), middles_ + index * kGroup);
    hn::StoreU(value.radius, Doubles(), radii_ + index * kGroup);
  }
  HWY_INLINE Ball Output(size_t index) const {
    return {hn::LoadU(Doubles(), middles_ + index * kGroup),
            hn::LoadU(Doubles(), radii_ + index * kGroup)};
  }

 private:
  using Words = hn::RebindToUnsigned<Doubles>;
  HWY_INLINE hn::Vec<Words> Word(size_t index) const {
    return hn::LoadU(Words(), words_ + index * kGroup);
  }

  absl::Span<const Enclosure> constants_;
  size_t outputs_;
  const uint64_t* words_;
  double* middles_;
  double* radii_;
};

// From one row of lanes for each output to one row of outputs for each lane.
HWY_INLINE void Transpose(const double* HWY_RESTRICT from, size_t outputs,
                          double* HWY_RESTRICT to) {
  const Doubles tag;
  const size_t lanes = hn::Lanes(tag);
  if (outputs == 2) {
    hn::StoreInterleaved2(hn::LoadU(tag, from), hn::LoadU(tag, from + kGroup), tag, to);
    return;
  }
  for (size_t output = 0; output < outputs; ++output) {
    HWY_UNROLL(8)
    for (size_t lane = 0; lane < lanes; ++lane) {
      to[lane * outputs + output] = from[output * kGroup + lane];
    }
  }
}

template <void (*kFormula)(BallDraw&)>
HWY_INLINE void RunFilter(const FilterBatch batch) {
  for (size_t first = 0; first < batch.groups * kGroup; first += hn::Lanes(Doubles())) {
    const uint64_t* words = batch.words + first / kGroup * kGroup * batch.uniforms + first % kGroup;
    double* middles = batch.middles + first * batch.outputs;
    double* radii = batch.radii + first * batch.outputs;
    double* scratch_radii = batch.scratch + kGroup * batch.outputs;
    const bool direct = batch.outputs == 1;
    BallDraw draw(batch, words, direct ? middles : batch.scratch, direct ? radii : scratch_radii);
    kFormula(draw);
    if (direct) continue;
    Transpose(batch.scratch, batch.outputs, middles);
    Transpose(scratch_radii, batch.outputs, radii);
  }
}

}  // namespace optnoise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#ifndef OPTNOISE_FILTER
// After the formula, inside HWY_NAMESPACE.
#define OPTNOISE_FILTER(Name) \
  HWY_FLATTEN void Name##Filter(const FilterBatch& batch) { RunFilter<Name<BallDraw>>(batch); }

// Under HWY_ONCE: defines the Formula k<Name>.
#define OPTNOISE_EXPORT_FORMULA(Name)                                       \
  HWY_EXPORT(Name##Filter);                                                 \
  constexpr Formula k##Name = {[](const FilterBatch& batch) {               \
                                 HWY_DYNAMIC_DISPATCH(Name##Filter)(batch); \
                               },                                           \
                               HWY_STATIC_DISPATCH(Name) < ExactDraw > }
#endif

#endif
