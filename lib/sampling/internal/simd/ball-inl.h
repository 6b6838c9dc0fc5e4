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

#include "optnoise/lib/sampling/internal/simd/series-inl.h"

HWY_BEFORE_NAMESPACE();
namespace optnoise::internal::HWY_NAMESPACE {

inline constexpr double kRounding = 0x1p-52;
inline constexpr double kTiny = 0x1p-300;
inline constexpr double kStretch = 1 + 0x1p-10;

struct Ball {
  HWY_INLINE Ball(Vector middle_in, Vector radius_in) : middle(middle_in), radius(radius_in) {}
  // The compiler can drop an addition of -0, and not one of +0.
  HWY_INLINE Ball(double exact) : Ball(Splat(exact), Splat(-0.0)) {}  // NOLINT: loses nothing.

  Vector middle;
  Vector radius;
};

HWY_INLINE Vector OwnError(Vector result, double relative) {
  return hn::MulAdd(hn::Abs(result), Splat(relative), Splat(kTiny));
}
HWY_INLINE Vector RadiusIf(hn::Mask<Doubles> valid, Vector radius) {
  return hn::IfThenElse(valid, radius, Splat(kInfinity));
}
// At most the least value in the ball, and 0 unless that is positive.
HWY_INLINE Vector LeastPositive(Vector middle, Vector radius) {
  return hn::Max(hn::NegMulAdd(radius, Splat(2), middle), Splat(0));
}

HWY_INLINE Ball operator-(Ball a) { return {hn::Neg(a.middle), a.radius}; }

// No kTiny is needed: constants and exact numbers are 0 or above 2^-400, so their sums do not
// underflow, and every other radius is so far above 2^-1022 that kStretch covers a flush.
HWY_INLINE Ball WithSumRadius(Vector sum, Ball a, Ball b) {
  return {sum, hn::MulAdd(hn::Abs(sum), Splat(kRounding), hn::Add(a.radius, b.radius))};
}
HWY_INLINE Ball operator+(Ball a, Ball b) {
  return WithSumRadius(hn::Add(a.middle, b.middle), a, b);
}
HWY_INLINE Ball operator-(Ball a, Ball b) {
  return WithSumRadius(hn::Sub(a.middle, b.middle), a, b);
}

// |ab - AB| <= |a| rb + (|b| + rb) ra. Put a constant on the right: its terms are shared.
HWY_INLINE Ball operator*(Ball a, Ball b) {
  const Vector size = hn::Abs(b.middle);
  return {hn::Mul(a.middle, b.middle),
          hn::MulAdd(hn::Abs(a.middle), hn::MulAdd(size, Splat(kRounding), b.radius),
                     hn::MulAdd(hn::Add(size, b.radius), a.radius, Splat(kTiny)))};
}

// |a/b - A/B| <= (ra + |a/b| rb) / (|b| - rb)
HWY_INLINE Ball operator/(Ball a, Ball b) {
  const Vector quotient = hn::Div(a.middle, b.middle);
  const Vector spread = hn::Add(hn::MulAdd(hn::Abs(quotient), b.radius, a.radius), Splat(kTiny));
  return {quotient, hn::Add(hn::Div(spread, LeastPositive(hn::Abs(b.middle), b.radius)),
                            OwnError(quotient, kRounding))};
}

// |log a - log A| <= r / (a - r). At 0 and below, where the series is garbage, that divides by 0.
HWY_INLINE Ball Log(Ball a) {
  const Vector logarithm = LogSeries(a.middle);
  return {logarithm, hn::MulAdd(hn::Abs(logarithm), Splat(kSeriesError),
                                hn::Div(a.radius, LeastPositive(a.middle, a.radius)))};
}

// |e^a - e^A| <= e^a (e^r - 1) <= e^a r kStretch. The one test keeps |a| < 700 and r < 2^-11.
HWY_INLINE Ball Exp(Ball a) {
  const auto valid = hn::Lt(hn::MulAdd(a.radius, Splat(0x1p21), hn::Abs(a.middle)), Splat(700));
  const Vector power = ExpSeries(a.middle);
  const Vector relative = hn::MulAdd(a.radius, Splat(kStretch), Splat(kSeriesError));
  return {power, RadiusIf(valid, hn::MulAdd(power, relative, Splat(kTiny)))};
}

// |sqrt a - sqrt A| <= r / sqrt a, which is what makes Box-Muller's radius hard near U = 1.
HWY_INLINE Ball Sqrt(Ball a) {
  const Vector root = hn::Abs(hn::Sqrt(a.middle));
  return {root, hn::Add(hn::Div(a.radius, root), OwnError(root, kRounding))};
}

// The slope is at most 1. The series serve one quadrant.
HWY_INLINE Vector WaveRadius(Ball a) {
  return RadiusIf(hn::Lt(hn::Abs(a.middle), Splat(1.6)), hn::Add(a.radius, Splat(kSeriesError)));
}
HWY_INLINE Ball Sin(Ball a) { return {SinSeries(a.middle), WaveRadius(a)}; }
HWY_INLINE Ball Cos(Ball a) { return {CosSeries(a.middle), WaveRadius(a)}; }

// Exact, if the ball holds no whole number.
HWY_INLINE Ball Floor(Ball a) {
  const Vector to_whole = hn::Abs(hn::Sub(a.middle, hn::Round(a.middle)));
  const auto decided = hn::Gt(to_whole, hn::Mul(a.radius, Splat(kStretch)));
  return {hn::Floor(a.middle), RadiusIf(decided, Splat(0))};
}

// It moves by no more than either operand. The sum, unlike the greater radius, keeps a NaN.
HWY_INLINE Ball Min(Ball a, Ball b) {
  return {hn::Min(a.middle, b.middle), hn::Add(a.radius, b.radius)};
}

// a < b ? yes : no, without a branch.
HWY_INLINE Ball IfBelow(Ball a, Ball b, Ball yes, Ball no) {
  const Vector reach = hn::Mul(hn::Add(a.radius, b.radius), Splat(kStretch));
  const auto decided = hn::Gt(hn::Abs(hn::Sub(a.middle, b.middle)), reach);
  const auto below = hn::Lt(a.middle, b.middle);
  return {hn::IfThenElse(below, yes.middle, no.middle),
          RadiusIf(decided, hn::IfThenElse(below, yes.radius, no.radius))};
}

}  // namespace optnoise::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
