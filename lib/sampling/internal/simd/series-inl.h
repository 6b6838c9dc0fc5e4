// Logarithm, exponential, sine and cosine as plain series, on just the ranges that the filter uses.
//
// Highway's own have measured error bounds and twice the instructions. These have proven ones.
// Below, u = 2^-53, rounding is to nearest, and each bound holds with or without fused
// multiply-add. In Polynomial, term i errs by at most (2i + 3) u of its size, its coefficient's
// rounding included. Every bound is under kSeriesError = 32 u.
//
// Highway includes this file once for each target.
#if defined(OPTNOISE_SERIES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef OPTNOISE_SERIES_INL_H_
#undef OPTNOISE_SERIES_INL_H_
#else
#define OPTNOISE_SERIES_INL_H_
#endif

#include <hwy/highway.h>

#include <array>
#include <bit>
#include <numbers>

#include "optnoise/lib/sampling/internal/transform.h"

HWY_BEFORE_NAMESPACE();
namespace optnoise::internal::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Doubles = hn::CappedTag<double, kGroup>;
using Words = hn::RebindToUnsigned<Doubles>;
using Vector = hn::Vec<Doubles>;

inline constexpr double kSeriesError = 0x1p-48;

HWY_INLINE Vector Splat(double value) { return hn::Set(Doubles(), value); }
HWY_INLINE hn::Vec<Words> SplatBits(uint64_t bits) { return hn::Set(Words(), bits); }
HWY_INLINE hn::Vec<Words> BitsOf(Vector x) { return hn::BitCast(Words(), x); }
HWY_INLINE Vector FromBits(hn::Vec<Words> bits) { return hn::BitCast(Doubles(), bits); }

// sign^i / (first + i * stride)!. Doubles hold every factorial up to 22! exactly.
template <size_t kTerms>
constexpr std::array<double, kTerms> InverseFactorials(int first, int stride, double sign) {
  std::array<double, kTerms> coefficients{};
  double factorial = 1;
  int n = 0;
  for (size_t i = 0; i < kTerms; ++i, factorial *= sign) {
    while (n < first + static_cast<int>(i) * stride) factorial *= ++n;
    coefficients[i] = 1 / factorial;
  }
  return coefficients;
}

template <size_t kFrom, size_t kTerms>
HWY_INLINE Vector EveryOtherTerm(Vector square, const std::array<double, kTerms>& coefficients) {
  if constexpr (kFrom + 2 >= kTerms) {
    return Splat(coefficients[kFrom]);
  } else {
    return hn::MulAdd(EveryOtherTerm<kFrom + 2>(square, coefficients), square,
                      Splat(coefficients[kFrom]));
  }
}

// Horner's rule on the even and the odd terms apart, which halves the chain of dependent steps.
template <size_t kTerms>
HWY_INLINE Vector Polynomial(Vector x, const std::array<double, kTerms>& coefficients) {
  const Vector square = hn::Mul(x, x);
  return hn::MulAdd(EveryOtherTerm<1>(square, coefficients), x,
                    EveryOtherTerm<0>(square, coefficients));
}

// For positive normal x = 2^e m, with m in [sqrt(1/2), sqrt(2)): log m = 2 atanh z, where
// z = (m - 1) / (m + 1) and z^2 < 0.0295. Relative to log m, the terms left out are under 8.4 u and
// the roundings under 6.5 u. e log 2 errs by 2 u and is at most twice the result, and log m is at
// most the result, which therefore errs by under 20 u of itself.
HWY_INLINE Vector LogSeries(Vector x) {
  constexpr std::array kTerms = {2.0,      2.0 / 3,  2.0 / 5,  2.0 / 7, 2.0 / 9,
                                 2.0 / 11, 2.0 / 13, 2.0 / 15, 2.0 / 17};
  constexpr auto kLeast = std::bit_cast<uint64_t>(std::numbers::sqrt2 / 2);
  const auto bits = hn::Add(BitsOf(x), SplatBits(std::bit_cast<uint64_t>(1.0) - kLeast));
  const Vector e = hn::Sub(FromBits(hn::Or(hn::ShiftRight<52>(bits), BitsOf(Splat(0x1p52)))),
                           Splat(0x1p52 + 1023));
  const Vector m =
      FromBits(hn::Add(hn::And(bits, SplatBits((uint64_t{1} << 52) - 1)), SplatBits(kLeast)));
  const Vector z = hn::Div(hn::Sub(m, Splat(1)), hn::Add(m, Splat(1)));
  return hn::MulAdd(z, Polynomial(hn::Mul(z, z), kTerms), hn::Mul(e, Splat(std::numbers::ln2)));
}

// For |x| < 700: x = k log 2 + r, with |r| < 0.3467. The head of log 2 has 32 bits, so taking off k
// of it is exact and r errs by under u. Relative to the result, the terms left out are under 2.2 u
// and the polynomial's roundings under 7.5 u.
HWY_INLINE Vector ExpSeries(Vector x) {
  constexpr auto kTerms = InverseFactorials<13>(0, 1, 1);
  constexpr double kLog2Head = 0x1.62e42fee00000p-1;
  constexpr double kLog2Rest = 0x1.a39ef35793c76p-33;
  const Vector whole_in_low_bits = hn::MulAdd(x, Splat(std::numbers::log2e), Splat(0x1.8p52));
  const Vector k = hn::Sub(whole_in_low_bits, Splat(0x1.8p52));
  const Vector r = hn::NegMulAdd(k, Splat(kLog2Rest), hn::NegMulAdd(k, Splat(kLog2Head), x));
  return FromBits(
      hn::Add(BitsOf(Polynomial(r, kTerms)), hn::ShiftLeft<52>(BitsOf(whole_in_low_bits))));
}

// For |x| < 1.6, in absolute terms: the terms left out are under 3.5 u, and the roundings, that of
// x^2 included, under 14 u.
HWY_INLINE Vector SinSeries(Vector x) {
  constexpr auto kTerms = InverseFactorials<10>(1, 2, -1);
  return hn::Mul(x, Polynomial(hn::Mul(x, x), kTerms));
}
HWY_INLINE Vector CosSeries(Vector x) {
  constexpr auto kTerms = InverseFactorials<11>(0, 2, -1);
  return Polynomial(hn::Mul(x, x), kTerms);
}

}  // namespace optnoise::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
