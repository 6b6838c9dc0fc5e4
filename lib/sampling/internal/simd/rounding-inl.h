// Adds enclosed noise to one vector of values and rounds to the grid, as rounding.h describes.
// Highway includes this file once for each target.
#if defined(OPTNOISE_ROUNDING_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef OPTNOISE_ROUNDING_INL_H_
#undef OPTNOISE_ROUNDING_INL_H_
#else
#define OPTNOISE_ROUNDING_INL_H_
#endif

#include <cstdint>

#include "optnoise/lib/sampling/internal/simd/ball-inl.h"

HWY_BEFORE_NAMESPACE();
namespace optnoise::internal::HWY_NAMESPACE {

using OneDouble = hn::CappedTag<double, 1>;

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

}  // namespace optnoise::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
