// A quotient that is not in lowest terms. Reducing it would cost a hundred times more than rounding
// it to a double.
#pragma once

#include "optnoise/lib/numbers/rational.h"

namespace optnoise::internal {

struct Fraction {
  static Fraction Of(double value);  // Exactly, for a finite value.
  static Fraction Of(const Rational& value) { return {numerator(value), denominator(value)}; }

  Rational Reduced() const { return {top, bottom}; }
  double ToDouble(Rounding rounding) const;
  friend Fraction operator-(const Fraction& a, const Fraction& b) {
    return {a.top * b.bottom - b.top * a.bottom, a.bottom * b.bottom};
  }

  BigInt top;
  BigInt bottom;  // Positive.
};

}  // namespace optnoise::internal
