// Extended precision from two doubles, for processors whose long double is no wider than a double
// or is done in software.
#pragma once

#include <cmath>

#include "optnoise/lib/privacy/internal/numerics.h"

namespace optnoise::internal::accounting {

// A sum is within 2^-102 of the sizes of its terms added, and a product within 2^-102 of its own.
struct DoubleDouble {
  double high = 0;
  double low = 0;

  static DoubleDouble Sum(double large, double small) {
    const double sum = large + small;
    return {sum, small - (sum - large)};
  }
  explicit operator double() const { return high + low; }

  friend DoubleDouble operator-(DoubleDouble a) { return {-a.high, -a.low}; }
  friend DoubleDouble operator+(DoubleDouble a, DoubleDouble b) {
    return Sum(a.high + b.high, LostFromSum(a.high, b.high) + (a.low + b.low));
  }
  friend DoubleDouble operator-(DoubleDouble a, DoubleDouble b) { return a + -b; }
  friend DoubleDouble operator*(DoubleDouble a, DoubleDouble b) {
    const double product = a.high * b.high;
    return Sum(product, std::fma(a.high, b.high, -product) + (a.high * b.low + a.low * b.high));
  }
};

}  // namespace optnoise::internal::accounting
