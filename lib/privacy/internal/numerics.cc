#include "optnoise/lib/privacy/internal/numerics.h"

#include <boost/math/tools/minima.hpp>
#include <cstdint>
#include <numbers>

namespace optnoise::internal::accounting {

double LeastAt(double low, double high, const std::function<double(double)>& function) {
  constexpr int kBits = 10;
  std::uintmax_t rounds = 40;
  return boost::math::tools::brent_find_minima(function, low, high, kBits, rounds).first;
}

double MillsRatio(double x) {
  if (x < 5) {
    return std::erfc(x / std::numbers::sqrt2) * std::exp(x * x / 2) *
           std::sqrt(std::numbers::pi / 2);
  }
  double tail = 0;
  for (int n = x < 10 ? 32 : 16; n > 0; --n) tail = n / (x + tail);
  return 1 / (x + tail);
}

double LogNormalTail(double z) {
  if (z < 0) return std::log1p(-std::erfc(-z / std::numbers::sqrt2) / 2);
  return std::log(MillsRatio(z)) - z * z / 2 - kLogRootTwoPi;
}

double NormalTailInverse(double log_tail) {
  if (log_tail == -kInfinity) return kInfinity;
  if (log_tail > -0.69) return -NormalTailInverse(LogSubtract(0, log_tail));
  // The logarithm is concave, so Newton's method falls to the root from this start above it.
  double z = std::sqrt(-2 * log_tail);
  for (int round = 0; round < 50; ++round) {
    const double step = (LogNormalTail(z) - log_tail) * MillsRatio(z);
    z += step;
    if (std::abs(step) < 1e-9) break;
  }
  return z;
}

double LogNormalMass(double centre, double half_width) {
  const double c = std::abs(centre);
  const double w = half_width;
  if (w * (c + 3) > 0.5) {
    return c > w ? LogSubtract(LogNormalTail(c - w), LogNormalTail(c + w))
                 : LogSubtract(0, LogAdd(LogNormalTail(w - c), LogNormalTail(w + c)));
  }
  // The tails would cancel. Integrate exp(c t - t^2 / 2) = sum of He_n(c) t^n / n! instead, whose
  // terms at t = w follow Hermite's recurrence and are below 2^-60 past n = 20.
  double even = 1;
  double odd = c * w;
  double sum = 1;
  for (int n = 2; n <= 20 && std::abs(even) + std::abs(odd) > 0x1p-60; n += 2) {
    even = w * (c * odd - w * even) / n;
    odd = w * (c * even - w * odd) / (n + 1);
    sum += even / (n + 1);
  }
  return std::log(2 * w * sum) - c * c / 2 - kLogRootTwoPi;
}

// 2 Phi^-1(1 / (1 + e^-epsilon)) is concave, with the slope sqrt(pi / 2) at 0.
double GdpMuOfPureDp(double epsilon) {
  return epsilon < 1e-3 ? 1.2533142 * epsilon : 2 * NormalTailInverse(-LogAdd(0, epsilon));
}

}  // namespace optnoise::internal::accounting
