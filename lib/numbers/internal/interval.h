// An enclosure of a real number, on MPFI: every operation rounds outward.
//
//   const Interval ratio = Exp(-Interval(epsilon, 128));
//   const double safe = ratio.Upper();
//
// A result has the greater precision of its operands. Where an operation is undefined or cannot
// decide, the result is the whole line or NaN, which no later test accepts.
#pragma once

#include <cstdint>  // Before MPFR, which then declares its intmax_t functions.
// clang-format off
#include <mpfr.h>
#include <mpfi.h>
// clang-format on

#include <optional>

#include "optnoise/lib/numbers/rational.h"

namespace optnoise::internal {

class Interval {
 public:
  using Precision = mpfr_prec_t;
  static constexpr Precision kLeastPrecision = 64;

  // Exactly `value`, which is zero or a normal double unless DefaultFloatingPoint is installed.
  Interval(double value = 0, Precision precision = kLeastPrecision);  // NOLINT: loses nothing.
  Interval(const Rational& value, Precision precision);
  // [digits, digits + 1] / 2^bits: a uniform real of which `bits` binary places are known.
  static Interval Prefix(const BigInt& digits, int bits, Precision precision);
  static Interval Pi(Precision precision);
  static Interval Unknown() { return {Unset{}, kLeastPrecision}; }  // NaN, as MPFI initialises it.

  Interval(const Interval& other);
  Interval(Interval&& other) noexcept;
  Interval& operator=(Interval other) noexcept;
  ~Interval();

  Precision precision() const { return mpfi_get_prec(value_); }
  double Lower() const { return mpfr_get_d(&value_->left, MPFR_RNDD); }
  double Upper() const { return mpfr_get_d(&value_->right, MPFR_RNDU); }
  // The floor, if the whole enclosure agrees on it.
  std::optional<BigInt> CertainFloor() const;
  bool CertainlyBelow(const Interval& other) const;

  friend Interval operator+(const Interval& a, const Interval& b) { return Apply(mpfi_add, a, b); }
  friend Interval operator-(const Interval& a, const Interval& b) { return Apply(mpfi_sub, a, b); }
  friend Interval operator*(const Interval& a, const Interval& b) { return Apply(mpfi_mul, a, b); }
  friend Interval operator/(const Interval& a, const Interval& b) { return Apply(mpfi_div, a, b); }
  friend Interval operator-(const Interval& a) { return Apply(mpfi_neg, a); }
  friend Interval Exp(const Interval& a) { return Apply(mpfi_exp, a); }
  friend Interval Expm1(const Interval& a) { return Apply(mpfi_expm1, a); }
  friend Interval Log(const Interval& a) { return Apply(mpfi_log, a); }
  friend Interval Log1p(const Interval& a) { return Apply(mpfi_log1p, a); }
  friend Interval Sqrt(const Interval& a) { return Apply(mpfi_sqrt, a); }
  friend Interval Sin(const Interval& a) { return Apply(mpfi_sin, a); }
  friend Interval Cos(const Interval& a) { return Apply(mpfi_cos, a); }
  friend Interval Floor(const Interval& a);
  friend Interval Min(const Interval& a, const Interval& b);
  friend Interval Ldexp(Interval a, int exponent);  // a * 2^exponent
  // The smallest enclosure of both.
  friend Interval Hull(const Interval& a, const Interval& b) { return Apply(mpfi_union, a, b); }
  // a < b ? yes : no.
  friend Interval IfBelow(const Interval& a, const Interval& b, const Interval& yes,
                          const Interval& no);

 private:
  static Interval Apply(int (*operation)(mpfi_ptr, mpfi_srcptr), const Interval& a);
  static Interval Apply(int (*operation)(mpfi_ptr, mpfi_srcptr, mpfi_srcptr), const Interval& a,
                        const Interval& b);
  struct Unset {};
  Interval(Unset, Precision precision);

  mpfi_t value_;
};

}  // namespace optnoise::internal
