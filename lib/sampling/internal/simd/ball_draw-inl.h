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
  HWY_INLINE size_t Count(size_t index) const { return static_cast<int>(constants_[index].middle); }
  HWY_INLINE Ball Constant(size_t index) const {
    return {Splat(constants_[index].middle), Splat(constants_[index].radius)};
  }
#if HWY_TARGET <= HWY_AVX3
  // The middles of consecutive constants, one to a lane.
  HWY_INLINE Vector Middles(size_t first) const {
    return hn::ConcatEven(Doubles(), hn::LoadU(Doubles(), &constants_[first + kLanes / 2].middle),
                          hn::LoadU(Doubles(), &constants_[first].middle));
  }
#endif
  // The middle of what the places not yet drawn can give. It is rounded twice.
  HWY_INLINE Ball Uniform(size_t index) const {
    const auto digits = hn::And(Word(index), hn::Set(Words(), kUniformMask));
    const Vector middle =
        hn::MulAdd(hn::ConvertTo(Doubles(), hn::BitCast(hn::RebindToSigned<Doubles>(), digits)),
                   Splat(0x1p-63), Splat(0x1p-64));
    return {middle, hn::MulAdd(middle, Splat(kRounding), Splat(0x1p-64))};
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

  HWY_INLINE Ball ConstantAt(size_t first, size_t count, Ball position) const {
    const Index index = IndexAt(position, count);
    const auto doubled = hn::ShiftLeft<1>(index.value);
    const Vector radius = hn::GatherIndex(Doubles(), &constants_[first].radius, doubled);
    return {hn::GatherIndex(Doubles(), &constants_[first].middle, doubled),
            RadiusIf(index.known, radius)};
  }
  HWY_INLINE void Insert(size_t last, Ball position, Ball value) {
    static_assert(kGroup == 8);
    const Index index = IndexAt(position, last + 1);
    const auto place = hn::Add(hn::ShiftLeft<3>(index.value), hn::Iota(Indices(), 0));
    SetOutput(last, {hn::GatherIndex(Doubles(), middles_, place),
                     hn::GatherIndex(Doubles(), radii_, place)});
    hn::ScatterIndex(value.middle, Doubles(), middles_, place);
    hn::ScatterIndex(value.radius, Doubles(), radii_, place);
    if (hn::AllTrue(Doubles(), index.known)) return;
    for (size_t i = 0; i <= last; ++i) {
      SetOutput(i, {Output(i).middle, RadiusIf(index.known, Output(i).radius)});
    }
  }

 private:
  using Indices = hn::RebindToSigned<Doubles>;
  struct Index {
    hn::Vec<Indices> value;  // 0 unless it is known.
    hn::Mask<Doubles> known;
  };

  static HWY_INLINE Index IndexAt(Ball position, size_t count) {
    const Ball whole = Floor(position);
    const auto known = hn::And(hn::Eq(whole.radius, Splat(0)),
                               hn::And(hn::Ge(whole.middle, Splat(0)),
                                       hn::Lt(whole.middle, Splat(static_cast<double>(count)))));
    const Vector in_low_bits = hn::Add(hn::IfThenElseZero(known, whole.middle), Splat(0x1p52));
    return {hn::BitCast(Indices(), hn::Xor(in_low_bits, Splat(0x1p52))), known};
  }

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
