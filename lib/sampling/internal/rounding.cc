#include "optnoise/lib/sampling/internal/rounding.h"

#include <cmath>

#include "optnoise/lib/sampling/internal/simd/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "optnoise/lib/sampling/internal/rounding.cc"
#include <hwy/foreach_target.h>

#include "optnoise/lib/sampling/internal/simd/ball-inl.h"

HWY_BEFORE_NAMESPACE();
namespace optnoise::internal::HWY_NAMESPACE {
namespace {

template <class D>
using Integers = hn::RebindToSigned<D>;

template <class D>
HWY_INLINE hn::Vec<D> PowerOfTwo(D tag, hn::Vec<Integers<D>> exponent) {
  return hn::BitCast(tag, hn::ShiftLeft<52>(hn::Add(exponent, hn::Set(Integers<D>(), 1023))));
}

// Sets `cell` to round(offset + noise), and says whether every lane is sure of it. The sum errs by
// kRounding of itself, which keeps sure cells below 2^51. The offset and this test itself err by
// less than 2^-50 together.
template <class D>
HWY_INLINE bool CertainCell(D tag, hn::Vec<D> middle, hn::Vec<D> radius, hn::Vec<D> offset,
                            hn::Vec<D>& cell) {
  const auto sum = hn::Add(offset, middle);
  cell = hn::Round(sum);
  const auto reach =
      hn::MulAdd(radius, hn::Set(tag, kStretch),
                 hn::MulAdd(hn::Abs(sum), hn::Set(tag, kRounding), hn::Abs(hn::Sub(sum, cell))));
  return hn::AllTrue(tag, hn::Lt(reach, hn::Set(tag, 0.5 - 0x1p-49)));
}

// value = base + offset * grid, with base on the grid. From 2^52 cells up, which includes a
// quotient that overflows, the value is on the grid already. base + cell * grid is the exact
// output rounded once, so the double depends on the index of the output cell alone.
template <class D>
HWY_INLINE bool RoundReal(D tag, hn::Vec<D> middle, hn::Vec<D> radius, hn::Vec<D> spacing,
                          hn::Vec<D> per_spacing, hn::Vec<D>& value) {
  const auto cells = hn::Mul(value, per_spacing);
  const auto whole = hn::Round(cells);
  const auto between = hn::Lt(hn::Abs(cells), hn::Set(tag, 0x1p52));
  const auto base = hn::IfThenElse(between, hn::Mul(whole, spacing), value);
  hn::Vec<D> cell;
  const bool certain =
      CertainCell(tag, middle, radius, hn::IfThenElseZero(between, hn::Sub(cells, whole)), cell);
  // Adding +0 turns -0, which would tell on which side of zero the input lay, into +0.
  value = hn::Add(hn::MulAdd(cell, spacing, base), hn::Zero(tag));
  return certain;
}

// Unless kWide, every exponent is 0.
template <bool kWide, class D>
HWY_INLINE bool RoundInteger(D tag, hn::Vec<D> middle, hn::Vec<D> radius,
                             hn::Vec<Integers<D>> exponent, const uint64_t* low_bits,
                             hn::Vec<Integers<D>>& value) {
  const Integers<D> integers;
  auto offset = hn::Zero(tag);
  if constexpr (kWide) {
    const auto one = hn::Set(integers, 1);
    const auto low_mask = hn::Sub(hn::Shl(one, exponent), one);
    const auto half = hn::Set(tag, 0.5);
    const auto per_spacing = PowerOfTwo(tag, hn::Neg(exponent));
    offset =
        hn::MulSub(hn::Add(hn::ConvertTo(tag, hn::And(value, low_mask)), half), per_spacing, half);
    const auto fresh = hn::BitCast(integers, hn::LoadU(hn::RebindToUnsigned<D>(), low_bits));
    value = hn::Or(hn::AndNot(low_mask, value), hn::And(low_mask, fresh));
    // The shift below must not overflow.
    const auto limit = hn::Mul(per_spacing, hn::Set(tag, 0x1p62));
    if (!hn::AllTrue(tag, hn::Lt(hn::Add(hn::Abs(middle), half), limit))) return false;
  }
  hn::Vec<D> cell;
  const bool certain = CertainCell(tag, middle, radius, offset, cell);
  const auto units_in_last_place = hn::Set(tag, 0x1.8p52);
  auto step = hn::Sub(hn::BitCast(integers, hn::Add(cell, units_in_last_place)),
                      hn::BitCast(integers, units_in_last_place));
  if constexpr (kWide) step = hn::Shl(step, exponent);
  const auto sum = hn::Add(value, step);
  const auto wrapped = hn::Lt(hn::And(hn::Xor(value, sum), hn::Xor(step, sum)), hn::Zero(integers));
  value = hn::IfThenElse(wrapped,
                         hn::Xor(hn::BroadcastSignBit(value), hn::Set(integers, INT64_MAX)), sum);
  return certain;
}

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

using OneDouble = hn::CappedTag<double, 1>;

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

Rounded<double> RoundOneReal(Enclosure noise, double spacing, double per_spacing, double value) {
  const OneDouble tag;
  auto lane = hn::Set(tag, value);
  const bool certain = RoundReal(tag, hn::Set(tag, noise.middle), hn::Set(tag, noise.radius),
                                 hn::Set(tag, spacing), hn::Set(tag, per_spacing), lane);
  return {hn::GetLane(lane), certain && std::isfinite(value)};
}

Rounded<int64_t> RoundOneInteger(Enclosure noise, int64_t value) {
  const OneDouble tag;
  auto lane = hn::Set(Integers<OneDouble>(), value);
  const bool certain =
      RoundInteger<false>(tag, hn::Set(tag, noise.middle), hn::Set(tag, noise.radius),
                          hn::Zero(Integers<OneDouble>()), nullptr, lane);
  return {hn::GetLane(lane), certain};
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
HWY_EXPORT(RoundOneReal);
HWY_EXPORT(RoundOneInteger);
HWY_EXPORT(EachIsFinite);

size_t RoundWhileCertain(Variates noise, Grids grids, absl::Span<double> values) {
  return HWY_DYNAMIC_DISPATCH(RoundReals)(noise, grids, values);
}

size_t RoundWhileCertain(Variates noise, Grids grids, const uint64_t* low_bits,
                         absl::Span<int64_t> values) {
  return HWY_DYNAMIC_DISPATCH(RoundIntegers)(noise, grids, low_bits, values);
}

SingleRounding ChooseSingleRounding() {
  AllFinite({});  // The first dispatch chooses the target.
  return {HWY_DYNAMIC_DISPATCH(RoundOneReal), HWY_DYNAMIC_DISPATCH(RoundOneInteger)};
}

bool AllFinite(absl::Span<const double> values) {
  return HWY_DYNAMIC_DISPATCH(EachIsFinite)(values);
}

}  // namespace optnoise::internal
#endif
