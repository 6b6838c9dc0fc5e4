// Connects a formula to random words and ball arithmetic. Highway includes this once for each
// target.
#if defined(OPTNOISE_BALL_DRAW_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef OPTNOISE_BALL_DRAW_INL_H_
#undef OPTNOISE_BALL_DRAW_INL_H_
#else
#define OPTNOISE_BALL_DRAW_INL_H_
#endif

#include "optnoise/lib/sampling/internal/simd/ball-inl.h"

HWY_BEFORE_NAMESPACE();
namespace optnoise::internal::HWY_NAMESPACE {

inline constexpr size_t kLanes = hn::MaxLanes(Doubles());

// The filter's view of as many draws as a vector has lanes.
class BallDraw {
 public:
  using Number = Ball;

  // Outputs are laid out in groups, as the words are.
  HWY_INLINE explicit BallDraw(const FilterBatch& batch, size_t first = 0)
      : constants_(batch.constants),
        outputs_(batch.outputs),
        words_(batch.words + GroupedIndex(first, batch.uniforms)),
        middles_(batch.middles + GroupedIndex(first, batch.outputs)),
        radii_(batch.radii + GroupedIndex(first, batch.outputs)) {}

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
  HWY_INLINE hn::Vec<Words> Word(size_t index) const {
    return hn::LoadU(Words(), words_ + index * kGroup);
  }

  absl::Span<const Enclosure> constants_;
  size_t outputs_;
  const uint64_t* words_;
  double* middles_;
  double* radii_;
};

}  // namespace optnoise::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
