#include "optnoise/lib/sampling/internal/rounding.h"

#include <cmath>

#include "optnoise/lib/sampling/internal/simd/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "optnoise/lib/sampling/internal/rounding.cc"
#include <hwy/foreach_target.h>

#include "optnoise/lib/sampling/internal/simd/rounding-inl.h"

HWY_BEFORE_NAMESPACE();
namespace optnoise::internal::HWY_NAMESPACE {
namespace {

// With kEach, the values have grids of their own.
template <bool kEach, bool kWide, class D, class T>
HWY_INLINE size_t RoundFrom(size_t at, D tag, Variates noise, Grids grids, const uint64_t* low_bits,
                            absl::Span<T> values) {
  const hn::Rebind<T, D> value_tag;
  for (; at + hn::Lanes(tag) <= values.size(); at += hn::Lanes(tag)) {
    const auto middle = hn::LoadU(tag, noise.middles + at);
    const auto radius = hn::LoadU(tag, noise.radii + at);
    auto value = hn::LoadU(value_tag, values.data() + at);
    // A long span arrives a block at a time, in bursts too short for the hardware to see coming.
    __builtin_prefetch(values.data() + at + values.size());
    const auto exponent = kEach ? hn::LoadU(Integers<D>(), grids.each + at)
                                : hn::Set(Integers<D>(), grids.coarsest.exponent);
    if constexpr (std::is_integral_v<T>) {
      const uint64_t* fresh = kWide ? low_bits + at : nullptr;
      if (!RoundInteger<kWide>(tag, middle, radius, exponent, fresh, value)) break;
    } else if (!RoundReal(tag, middle, radius, PowerOfTwo(tag, exponent),
                          PowerOfTwo(tag, hn::Neg(exponent)), value)) {
      break;
    }
    hn::StoreU(value, value_tag, values.data() + at);
    hn::StoreU(hn::Zero(tag), tag, noise.middles + at);
    hn::StoreU(hn::Zero(tag), tag, noise.radii + at);
  }
  return at;
}

template <bool kEach, bool kWide, class T>
HWY_INLINE size_t RoundAll(Variates noise, Grids grids, const uint64_t* low_bits,
                           absl::Span<T> values) {
  const size_t at = RoundFrom<kEach, kWide>(0, Doubles(), noise, grids, low_bits, values);
  return RoundFrom<kEach, kWide>(at, OneDouble(), noise, grids, low_bits, values);
}

size_t RoundReals(Variates noise, Grids grids, absl::Span<double> values) {
  return grids.each == nullptr ? RoundAll<false, false>(noise, grids, nullptr, values)
                               : RoundAll<true, false>(noise, grids, nullptr, values);
}

size_t RoundIntegers(Variates noise, Grids grids, const uint64_t* low_bits,
                     absl::Span<int64_t> values) {
  if (grids.coarsest.exponent == 0) return RoundAll<false, false>(noise, grids, nullptr, values);
  return grids.each == nullptr ? RoundAll<false, true>(noise, grids, low_bits, values)
                               : RoundAll<true, true>(noise, grids, low_bits, values);
}

bool EachIsFinite(absl::Span<const double> values) {
  const Doubles tag;
  // One more than the exponent of NaN and infinity carries into the sign.
  const auto carry = [&](size_t at) HWY_ATTR {
    const Vector exponent = hn::And(hn::LoadU(tag, values.data() + at), Splat(kInfinity));
    return hn::Add(BitsOf(exponent), SplatBits(uint64_t{1} << 52));
  };
  const size_t lanes = hn::Lanes(tag);
  auto any = SplatBits(0);
  size_t at = 0;
  for (; at + 2 * lanes <= values.size(); at += 2 * lanes) {
    any = hn::Or(any, hn::Or(carry(at), carry(at + lanes)));
  }
  bool all = hn::AllFalse(Words(), hn::TestBit(any, SplatBits(uint64_t{1} << 63)));
  for (; at < values.size(); ++at) all &= std::isfinite(values[at]);
  return all;
}

}  // namespace
}  // namespace optnoise::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace optnoise::internal {

HWY_EXPORT(RoundReals);
HWY_EXPORT(RoundIntegers);
HWY_EXPORT(EachIsFinite);

size_t RoundWhileCertain(Variates noise, Grids grids, absl::Span<double> values) {
  return HWY_DYNAMIC_DISPATCH(RoundReals)(noise, grids, values);
}

size_t RoundWhileCertain(Variates noise, Grids grids, const uint64_t* low_bits,
                         absl::Span<int64_t> values) {
  return HWY_DYNAMIC_DISPATCH(RoundIntegers)(noise, grids, low_bits, values);
}

bool AllFinite(absl::Span<const double> values) {
  return HWY_DYNAMIC_DISPATCH(EachIsFinite)(values);
}

}  // namespace optnoise::internal
#endif
