// Ball arithmetic on SIMD doubles: each lane holds a middle, and a radius within which the ideal
// real value lies. Every operation carries its operands' radii through its own derivative, so the
// bound for any formula covers all branches, and the bits of U that were never drawn.
//
// The model: + - * / and sqrt err by at most kRounding of their result, plus 2^-1022 if it is
// flushed to zero, which kTiny covers. Radii are themselves rounded: each is a sum of products of
// non-negative terms, fewer than 2^30 operations deep, so it is short by less than 2^-20 of itself,
// and every decision first stretches it by kStretch. An operation that is out of its domain or
// cannot decide gives an infinite or NaN radius, which all later ones keep and no decision accepts.
//
// Highway includes this file once for each target.
#if defined(OPTNOISE_BALL_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef OPTNOISE_BALL_INL_H_
#undef OPTNOISE_BALL_INL_H_
#else
#define OPTNOISE_BALL_INL_H_
#endif

#include <hwy/highway.h>
// Highway's maths needs its core first.
#include <hwy/contrib/math/math-inl.h>

#include "optnoise/lib/sampling/internal/transform.h"

HWY_BEFORE_NAMESPACE();
namespace optnoise::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Doubles = hn::CappedTag<double, kGroup>;
using Vector = hn::Vec<Doubles>;

inline constexpr double kRounding = 0x1p-52;
inline constexpr double kTiny = 0x1p-300;
inline constexpr double kStretch = 1 + 0x1p-10;
// Highway documents 4 ULP (2^-50) for Log, 3 for Sin and Cos and 1 for Exp. Those figures are
// measured and not proven, so this allows at least eight times as much.
inline constexpr double kLibraryError = 0x1p-47;

HWY_INLINE Vector Splat(double value) { return hn::Set(Doubles(), value); }

struct Ball {
  HWY_INLINE Ball(Vector middle_in, Vector radius_in) : middle(middle_in), radius(radius_in) {}
  HWY_INLINE Ball(double exact) : Ball(Splat(exact), Splat(0)) {}  // NOLINT: loses nothing.

  Vector middle;
  Vector radius;
};

HWY_INLINE Vector OwnError(Vector result, double relative) {
  return hn::MulAdd(hn::Abs(result), Splat(relative), Splat(kTiny));
}
HWY_INLINE Vector RadiusIf(hn::Mask<Doubles> valid, Vector radius) {
  return hn::IfThenElse(valid, radius, Splat(kInfinity));
}
// At most the least value in the ball, and exactly +0 unless that is positive.
HWY_INLINE Vector LeastPositive(Vector middle, Vector radius) {
  const Vector least = hn::NegMulAdd(radius, Splat(2), middle);
  return hn::IfThenElseZero(hn::Gt(least, Splat(0)), least);
}

HWY_INLINE Ball operator-(Ball a) { return {hn::Neg(a.middle), a.radius}; }

// The operands' radii can be 0, but a sum of two doubles that is flushed needs kTiny all the same.
HWY_INLINE Ball operator+(Ball a, Ball b) {
  const Vector sum = hn::Add(a.middle, b.middle);
  return {sum, hn::Add(hn::Add(a.radius, b.radius), OwnError(sum, kRounding))};
}
HWY_INLINE Ball operator-(Ball a, Ball b) { return a + -b; }

// |ab - AB| <= |a| rb + (|b| + rb) ra
HWY_INLINE Ball operator*(Ball a, Ball b) {
  const Vector product = hn::Mul(a.middle, b.middle);
  const Vector own = OwnError(product, kRounding);
  return {product, hn::MulAdd(hn::Abs(a.middle), b.radius,
                              hn::MulAdd(hn::Add(hn::Abs(b.middle), b.radius), a.radius, own))};
}

// |a/b - A/B| <= (ra + |a/b| rb) / (|b| - rb)
HWY_INLINE Ball operator/(Ball a, Ball b) {
  const Vector quotient = hn::Div(a.middle, b.middle);
  const Vector spread = hn::Add(hn::MulAdd(hn::Abs(quotient), b.radius, a.radius), Splat(kTiny));
  return {quotient, hn::Add(hn::Div(spread, LeastPositive(hn::Abs(b.middle), b.radius)),
                            OwnError(quotient, kRounding))};
}

// |log a - log A| <= r / (a - r). At 0 and below, where Highway returns garbage, that divides by 0.
HWY_INLINE Ball Log(Ball a) {
  const Vector logarithm = hn::Log(Doubles(), a.middle);
  return {logarithm, hn::Add(hn::Div(a.radius, LeastPositive(a.middle, a.radius)),
                             OwnError(logarithm, kLibraryError))};
}

// |e^a - e^A| <= e^a (e^r - 1) <= e^a r kStretch, for r < 2^-10.
HWY_INLINE Ball Exp(Ball a) {
  const auto valid =
      hn::And(hn::Lt(hn::Abs(a.middle), Splat(700)), hn::Lt(a.radius, Splat(0x1p-11)));
  const Vector power = hn::Exp(Doubles(), hn::IfThenElseZero(valid, a.middle));
  const Vector relative = hn::MulAdd(a.radius, Splat(kStretch), Splat(kLibraryError));
  return {power, RadiusIf(valid, hn::MulAdd(power, relative, Splat(kTiny)))};
}

// |sqrt a - sqrt A| <= r / sqrt a, which is what makes Box-Muller's radius hard near U = 1.
HWY_INLINE Ball Sqrt(Ball a) {
  const Vector root = hn::Abs(hn::Sqrt(a.middle));
  return {root, hn::Add(hn::Div(a.radius, root), OwnError(root, kRounding))};
}

// Slope at most 1, and results at most 1, so the library's error is taken as absolute.
HWY_INLINE Vector WaveRadius(Ball a) {
  return RadiusIf(hn::Lt(hn::Abs(a.middle), Splat(8)), hn::Add(a.radius, Splat(kLibraryError)));
}
HWY_INLINE Ball Sin(Ball a) { return {hn::Sin(Doubles(), a.middle), WaveRadius(a)}; }
HWY_INLINE Ball Cos(Ball a) { return {hn::Cos(Doubles(), a.middle), WaveRadius(a)}; }

// Exact, if the ball holds no whole number.
HWY_INLINE Ball Floor(Ball a) {
  const Vector below = hn::Floor(a.middle);
  const Vector reach = hn::MulAdd(a.radius, Splat(kStretch), Splat(kTiny));
  const auto decided = hn::And(hn::Gt(hn::Sub(a.middle, below), reach),
                               hn::Gt(hn::Sub(hn::Add(below, Splat(1)), a.middle), reach));
  return {below, RadiusIf(decided, Splat(0))};
}

// a < b ? yes : no, without a branch.
HWY_INLINE Ball IfBelow(Ball a, Ball b, Ball yes, Ball no) {
  const Vector reach = hn::MulAdd(hn::Add(a.radius, b.radius), Splat(kStretch), Splat(kTiny));
  const auto decided = hn::Gt(hn::Abs(hn::Sub(a.middle, b.middle)), reach);
  const auto below = hn::Lt(a.middle, b.middle);
  return {hn::IfThenElse(below, yes.middle, no.middle),
          RadiusIf(decided, hn::IfThenElse(below, yes.radius, no.radius))};
}

}  // namespace optnoise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
