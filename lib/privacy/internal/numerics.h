// Arithmetic on probabilities that are held as logarithms, and the normal distribution's tails.
//
// The caller holds a DefaultFloatingPoint.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/privacy/bounds.h"
#include "optnoise/lib/privacy/internal/margins.h"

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

// The exact a + b less the rounded one (Knuth's two-sum).
inline double LostFromSum(double a, double b) {
  const double sum = a + b;
  const double from_b = sum - a;
  return (a - (sum - from_b)) + (b - from_b);
}

inline double AddUp(double a, double b) {
  return LostFromSum(a, b) > 0 ? std::nextafter(a + b, kInfinity) : a + b;
}

// A sum of terms of one sign that is within two roundings, for up to 10^7 of them.
class CompensatedSum {
 public:
  void Add(double term) {
    lost_ += LostFromSum(sum_, term);
    sum_ += term;
  }
  double value() const { return std::isinf(sum_) ? sum_ : sum_ + lost_; }

 private:
  double sum_ = 0;
  double lost_ = 0;
};

// Bounds on a probability from bounds on its logarithm.
inline Bounds FromLogarithms(Bounds logs) {
  return {margin::Below(std::exp(logs.lower)), std::min(margin::Above(std::exp(logs.upper)), 1.0)};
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

double MillsRatio(double x);  // Phi(-x) / phi(x), for x >= -1.

double LogNormalTail(double z);             // log Phi(-z).
double NormalTailInverse(double log_tail);  // Its inverse.
// log P(|Z - centre| < half_width), within margin::EventLogMass.
double LogNormalMass(double centre, double half_width);

// The mu for which epsilon-DP is mu-GDP, within margin::kLongSum. Randomized response needs it all.
double GdpMuOfPureDp(double epsilon);

}  // namespace optnoise::internal::accounting
