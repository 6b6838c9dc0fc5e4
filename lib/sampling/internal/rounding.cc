#include "optnoise/lib/sampling/internal/rounding.h"

#include <bit>

#include "optnoise/lib/sampling/internal/simd/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "optnoise/lib/sampling/internal/rounding.cc"
#include <hwy/foreach_target.h>

#include "optnoise/lib/sampling/internal/simd/ball-inl.h"

HWY_BEFORE_NAMESPACE();
namespace optnoise::internal::HWY_NAMESPACE {
namespace {

constexpr double PowerOfTwo(int exponent) {
  return std::bit_cast<double>(static_cast<uint64_t>(1023 + exponent) << 52);
}

template <class D>
using Integers = hn::RebindToSigned<D>;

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
HWY_INLINE bool RoundReal(D tag, hn::Vec<D> middle, hn::Vec<D> radius, Grid grid,
                          hn::Vec<D>& value) {
  const auto spacing = hn::Set(tag, PowerOfTwo(grid.exponent));
  const auto cells = hn::Mul(value, hn::Set(tag, PowerOfTwo(-grid.exponent)));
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

template <class D>
HWY_INLINE bool RoundInteger(D tag, hn::Vec<D> middle, hn::Vec<D> radius, Grid grid,
                             const uint64_t* low_bits, hn::Vec<Integers<D>>& value) {
  const Integers<D> integers;
  auto offset = hn::Zero(tag);
  if (grid.exponent > 0) {
    const auto low_mask = hn::Set(integers, (int64_t{1} << grid.exponent) - 1);
    const auto half = hn::Set(tag, 0.5);
    offset = hn::MulSub(hn::Add(hn::ConvertTo(tag, hn::And(value, low_mask)), half),
                        hn::Set(tag, PowerOfTwo(-grid.exponent)), half);
    const auto fresh = hn::BitCast(integers, hn::LoadU(hn::RebindToUnsigned<D>(), low_bits));
    value = hn::Or(hn::AndNot(low_mask, value), hn::And(low_mask, fresh));
    // The shift below must not overflow.
    const auto limit = hn::Set(tag, PowerOfTwo(62 - grid.exponent));
    if (!hn::AllTrue(tag, hn::Lt(hn::Add(hn::Abs(middle), half), limit))) return false;
  }
  hn::Vec<D> cell;
  const bool certain = CertainCell(tag, middle, radius, offset, cell);
  const auto units_in_last_place = hn::Set(tag, 0x1.8p52);
  const auto step =
      hn::ShiftLeftSame(hn::Sub(hn::BitCast(integers, hn::Add(cell, units_in_last_place)),
                                hn::BitCast(integers, units_in_last_place)),
                        grid.exponent);
  const auto sum = hn::Add(value, step);
  const auto wrapped = hn::Lt(hn::And(hn::Xor(value, sum), hn::Xor(step, sum)), hn::Zero(integers));
  value = hn::IfThenElse(wrapped,
                         hn::Xor(hn::BroadcastSignBit(value), hn::Set(integers, INT64_MAX)), sum);
  return certain;
}

template <class D, class T>
HWY_INLINE size_t RoundFrom(size_t at, D tag, Variates noise, Grid grid, const uint64_t* low_bits,
                            absl::Span<T> values) {
  const hn::Rebind<T, D> value_tag;
  for (; at + hn::Lanes(tag) <= values.size(); at += hn::Lanes(tag)) {
    const auto middle = hn::LoadU(tag, noise.middles + at);
    const auto radius = hn::LoadU(tag, noise.radii + at);
    auto value = hn::LoadU(value_tag, values.data() + at);
    // A long span arrives a block at a time, in bursts too short for the hardware to see coming.
    __builtin_prefetch(values.data() + at + values.size());
    if constexpr (std::is_integral_v<T>) {
      const uint64_t* fresh = grid.exponent > 0 ? low_bits + at : nullptr;
      if (!RoundInteger(tag, middle, radius, grid, fresh, value)) break;
    } else {
      if (!RoundReal(tag, middle, radius, grid, value)) break;
    }
    hn::StoreU(value, value_tag, values.data() + at);
    hn::StoreU(hn::Zero(tag), tag, noise.middles + at);
    hn::StoreU(hn::Zero(tag), tag, noise.radii + at);
  }
  return at;
}

using OneDouble = hn::CappedTag<double, 1>;

size_t RoundReals(Variates noise, Grid grid, absl::Span<double> values) {
  const size_t at = RoundFrom(0, Doubles(), noise, grid, nullptr, values);
  return RoundFrom(at, OneDouble(), noise, grid, nullptr, values);
}

size_t RoundIntegers(Variates noise, Grid grid, const uint64_t* low_bits,
                     absl::Span<int64_t> values) {
  const size_t at = RoundFrom(0, Doubles(), noise, grid, low_bits, values);
  return RoundFrom(at, OneDouble(), noise, grid, low_bits, values);
}

Rounded<double> RoundOneReal(Enclosure noise, Grid grid, double value) {
  const OneDouble tag;
  auto lane = hn::Set(tag, value);
  const bool certain =
      RoundReal(tag, hn::Set(tag, noise.middle), hn::Set(tag, noise.radius), grid, lane);
  return {hn::GetLane(lane), certain};
}

Rounded<int64_t> RoundOneInteger(Enclosure noise, Grid grid, int64_t value) {
  if (grid.exponent != 0) return {value, false};
  const OneDouble tag;
  auto lane = hn::Set(Integers<OneDouble>(), value);
  const bool certain =
      RoundInteger(tag, hn::Set(tag, noise.middle), hn::Set(tag, noise.radius), {}, nullptr, lane);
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

size_t RoundWhileCertain(Variates noise, Grid grid, absl::Span<double> values) {
  return HWY_DYNAMIC_DISPATCH(RoundReals)(noise, grid, values);
}

size_t RoundWhileCertain(Variates noise, Grid grid, const uint64_t* low_bits,
                         absl::Span<int64_t> values) {
  return HWY_DYNAMIC_DISPATCH(RoundIntegers)(noise, grid, low_bits, values);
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
