#include "optnoise/lib/sampling/internal/rounding.h"

#include <bit>

#include "optnoise/lib/sampling/internal/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "optnoise/lib/sampling/rounding.cc"
#include <hwy/foreach_target.h>

#include "optnoise/lib/sampling/internal/ball-inl.h"

HWY_BEFORE_NAMESPACE();
namespace optnoise::HWY_NAMESPACE {
namespace {

constexpr double PowerOfTwo(int exponent) {
  return std::bit_cast<double>(static_cast<uint64_t>(1023 + exponent) << 52);
}

// Sets `cell` to round(offset + noise), and wipes the noise, if every lane is sure of it. The sum
// errs by kRounding of itself, which keeps sure cells below 2^51. The offset, the distance and
// this test itself err by less than 2^-50 together.
template <class D>
HWY_INLINE bool CertainCell(D tag, Variates noise, size_t at, hn::Vec<D> offset, double limit,
                            hn::Vec<D>& cell) {
  const auto sum = hn::Add(offset, hn::LoadU(tag, noise.middles + at));
  cell = hn::Round(sum);
  const auto reach =
      hn::MulAdd(hn::LoadU(tag, noise.radii + at), hn::Set(tag, kStretch),
                 hn::MulAdd(hn::Abs(sum), hn::Set(tag, kRounding), hn::Abs(hn::Sub(sum, cell))));
  if (!hn::AllTrue(tag, hn::And(hn::Lt(reach, hn::Set(tag, 0.5 - 0x1p-49)),
                                hn::Lt(hn::Abs(cell), hn::Set(tag, limit))))) {
    return false;
  }
  hn::StoreU(hn::Zero(tag), tag, noise.middles + at);
  hn::StoreU(hn::Zero(tag), tag, noise.radii + at);
  return true;
}

// value = base + offset * grid, with base on the grid. From 2^52 cells up, which includes a
// quotient that overflows, the value is on the grid already. base + cell * grid is the exact
// output rounded once, so the double depends on the index of the output cell alone.
template <class D>
HWY_INLINE size_t RoundReals(D tag, Variates noise, Grid grid, absl::Span<double> values,
                             size_t at) {
  const auto spacing = hn::Set(tag, PowerOfTwo(grid.exponent));
  const auto per_spacing = hn::Set(tag, PowerOfTwo(-grid.exponent));
  for (; at + hn::Lanes(tag) <= values.size(); at += hn::Lanes(tag)) {
    const auto value = hn::LoadU(tag, values.data() + at);
    const auto cells = hn::Mul(value, per_spacing);
    const auto whole = hn::Round(cells);
    const auto between = hn::Lt(hn::Abs(cells), hn::Set(tag, 0x1p52));
    const auto base = hn::IfThenElse(between, hn::Mul(whole, spacing), value);
    hn::Vec<D> cell;
    if (!CertainCell(tag, noise, at, hn::IfThenElseZero(between, hn::Sub(cells, whole)), 0x1p51,
                     cell)) {
      break;
    }
    // Adding +0 turns -0, which would tell on which side of zero the input lay, into +0.
    const auto noisy = hn::Add(hn::MulAdd(cell, spacing, base), hn::Zero(tag));
    hn::StoreU(noisy, tag, values.data() + at);
  }
  return at;
}

template <class D>
HWY_INLINE size_t RoundIntegers(D tag, Variates noise, Grid grid, const uint64_t* low_bits,
                                absl::Span<int64_t> values, size_t at) {
  const hn::RebindToSigned<D> integers;
  const auto low_mask = hn::Set(integers, (int64_t{1} << grid.exponent) - 1);
  const auto half = hn::Set(tag, 0.5);
  const auto units_in_last_place = hn::Set(tag, 0x1.8p52);
  const double limit = PowerOfTwo(std::min(51, 62 - grid.exponent));  // The shift cannot overflow.
  for (; at + hn::Lanes(tag) <= values.size(); at += hn::Lanes(tag)) {
    auto base = hn::LoadU(integers, values.data() + at);
    auto offset = hn::Zero(tag);
    if (grid.exponent > 0) {
      offset = hn::MulSub(hn::Add(hn::ConvertTo(tag, hn::And(base, low_mask)), half),
                          hn::Set(tag, PowerOfTwo(-grid.exponent)), half);
      const auto fresh = hn::BitCast(integers, hn::LoadU(hn::RebindToUnsigned<D>(), low_bits + at));
      base = hn::Or(hn::AndNot(low_mask, base), hn::And(low_mask, fresh));
    }
    hn::Vec<D> cell;
    if (!CertainCell(tag, noise, at, offset, limit, cell)) break;
    const auto step =
        hn::ShiftLeftSame(hn::Sub(hn::BitCast(integers, hn::Add(cell, units_in_last_place)),
                                  hn::BitCast(integers, units_in_last_place)),
                          grid.exponent);
    const auto sum = hn::Add(base, step);
    const auto wrapped =
        hn::Lt(hn::And(hn::Xor(base, sum), hn::Xor(step, sum)), hn::Zero(integers));
    const auto end = hn::Xor(hn::BroadcastSignBit(base), hn::Set(integers, INT64_MAX));
    hn::StoreU(hn::IfThenElse(wrapped, end, sum), integers, values.data() + at);
  }
  return at;
}

using OneDouble = hn::CappedTag<double, 1>;

size_t RoundAllReals(Variates noise, Grid grid, absl::Span<double> values) {
  const size_t at = values.size() < kGroup ? 0 : RoundReals(Doubles(), noise, grid, values, 0);
  return RoundReals(OneDouble(), noise, grid, values, at);
}

size_t RoundAllIntegers(Variates noise, Grid grid, const uint64_t* low_bits,
                        absl::Span<int64_t> values) {
  const size_t at =
      values.size() < kGroup ? 0 : RoundIntegers(Doubles(), noise, grid, low_bits, values, 0);
  return RoundIntegers(OneDouble(), noise, grid, low_bits, values, at);
}

bool EachIsFinite(absl::Span<const double> values) {
  const Doubles tag;
  auto finite = hn::IsFinite(hn::Zero(tag));
  size_t at = 0;
  for (; at + hn::Lanes(tag) <= values.size(); at += hn::Lanes(tag)) {
    finite = hn::And(finite, hn::IsFinite(hn::LoadU(tag, values.data() + at)));
  }
  bool all = hn::AllTrue(tag, finite);
  for (; at < values.size(); ++at) all &= std::isfinite(values[at]);
  return all;
}

}  // namespace
}  // namespace optnoise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace optnoise {

HWY_EXPORT(RoundAllReals);
HWY_EXPORT(RoundAllIntegers);
HWY_EXPORT(EachIsFinite);

size_t RoundWhileCertain(Variates noise, Grid grid, absl::Span<double> values) {
  return HWY_DYNAMIC_DISPATCH(RoundAllReals)(noise, grid, values);
}

size_t RoundWhileCertain(Variates noise, Grid grid, const uint64_t* low_bits,
                         absl::Span<int64_t> values) {
  return HWY_DYNAMIC_DISPATCH(RoundAllIntegers)(noise, grid, low_bits, values);
}

bool AllFinite(absl::Span<const double> values) {
  return HWY_DYNAMIC_DISPATCH(EachIsFinite)(values);
}

}  // namespace optnoise
#endif
