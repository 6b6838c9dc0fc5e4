// Arithmetic on probabilities that are held as logarithms, and the normal distribution's tails.
//
// The error bounds in this folder take exp, log, expm1, log1p and erfc to be within 8 units of
// 2^-53, and expect the caller to hold a DefaultFloatingPoint.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/privacy/bounds.h"

namespace optnoise::internal::accounting {

inline constexpr double kLogRootTwoPi = 0.91893853320467274178;

// log(e^a + e^b).
inline double LogAdd(double a, double b) {
  const double high = std::max(a, b);
  return std::isinf(high) ? high : high + std::log1p(std::exp(std::min(a, b) - high));
}

// log(e^a - e^b), and minus infinity where that is not positive.
inline double LogSubtract(double a, double b) {
  return a > b ? a + std::log(-std::expm1(b - a)) : -internal::kInfinity;
}

// The rounded sum, or the next double if that is below the exact one (Knuth's two-sum).
inline double AddUp(double a, double b) {
  const double sum = a + b;
  const double from_b = sum - a;
  return (a - (sum - from_b)) + (b - from_b) > 0 ? std::nextafter(sum, internal::kInfinity) : sum;
}

// Bounds on a probability from bounds on its logarithm, also where it is subnormal.
inline Bounds FromLogarithms(Bounds logs) {
  return {std::max(std::exp(logs.lower) * (1 - 0x1p-49) - 1e-322, 0.0),
          std::min(std::exp(logs.upper) * (1 + 0x1p-49) + 1e-322, 1.0)};
}

// The logarithm of the greatest value of (1 - e^-x) e^(-tilt x): how much delta a unit of tilted
// mass can add.
inline double LogHockeyStickPeak(double tilt) {
  return -tilt * std::log1p(1 / tilt) - std::log1p(tilt);
}

// The least x in [low, high] that passes a test which `high` passes. The result always passes.
template <class Test>
double LeastPassing(double low, double high, const Test& passes) {
  if (passes(low)) return low;
  for (int round = 0; round < 200; ++round) {
    const double middle = low + (high - low) / 2;
    if (middle <= low || middle >= high) break;
    (passes(middle) ? high : low) = middle;
  }
  return high;
}

// About where a function with one valley is least. It only proposes: no bound rests on it.
double LeastAt(double low, double high, const std::function<double(double)>& function);

// Relative error of MillsRatio, twice over. Below 5 it is that of erfc and exp plus 3 x^2 units of
// 2^-53 from their arguments. The continued fraction adds positive terms only, and its remainder is
// below 2^-60.
inline constexpr double kMillsError = 0x1p-45;
double MillsRatio(double x);  // Phi(-x) / phi(x), for x >= -1.

double LogNormalTail(double z);             // log Phi(-z).
double NormalTailInverse(double log_tail);  // Its inverse, within 2^-44 (1 + |z|).
// log P(|Z - centre| < half_width), within 2^-47 (8 + |result|).
double LogNormalMass(double centre, double half_width);

// The mu for which epsilon-DP is mu-GDP, to within a relative 1e-10. Randomized response needs it
// all.
double GdpMuOfPureDp(double epsilon);

}  // namespace optnoise::internal::accounting
