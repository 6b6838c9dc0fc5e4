// With h = mu / 2, c = epsilon / mu and a = c - h (Balle and Wang 2018, Theorem 8),
//
//   delta = Phi(-a) - e^epsilon Phi(-a - mu) = phi(a) (R(c - h) - R(c + h)),
//
// where R is Mills' ratio. The second form neither overflows nor underflows in logarithms.
#include "optnoise/lib/privacy/gaussian.h"

#include <algorithm>
#include <cmath>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/privacy/internal/numerics.h"
#include "optnoise/lib/privacy/parameters.h"
#include "optnoise/lib/support/status.h"

namespace optnoise {

namespace margin = internal::accounting::margin;

namespace {

using internal::DefaultFloatingPoint;
using internal::kInfinity;

using internal::accounting::kLogRootTwoPi;
using internal::accounting::MillsRatio;

// (R(c - h) - R(c + h)) / 2h as the sum over odd n of M_n h^(n-1) / n!, where M_0 = R(c),
// M_1 = 1 - c R(c) and M_(n+1) = n M_(n-1) - c M_n. For h <= 1/4 and c h <= 1 the terms past n = 21
// are below 2^-60 of the first, and an error e R(c) in M_0 moves the sum by under 2 e.
double MillsSlope(double c, double h) {
  double even = MillsRatio(c);
  double odd = 1 - c * even;
  double weight = 1;
  double sum = odd;
  for (int n = 1; n < 21; n += 2) {
    even = n * even - c * odd;
    odd = (n + 1) * odd - c * even;
    weight *= h * h / ((n + 1) * (n + 2));
    sum += weight * odd;
  }
  return sum;
}

}  // namespace

Bounds GaussianLogDelta(double mu, double epsilon) {
  const double h = mu / 2;
  const double c = epsilon / mu;
  const double a = c - h;
  const double shift_error = margin::GaussianShift(c, h);
  if (shift_error > 0.1 && a < 40 + margin::Exponent(c)) return {-kInfinity, 0};
  if (a > 40) return {-kInfinity, -790};  // Below every positive double.
  const double log_density = -a * a / 2 - kLogRootTwoPi;
  if (a < -1) {
    const double rest = std::exp(log_density) * (MillsRatio(-a) + MillsRatio(c + h));  // 1 - delta
    const double error = rest * (margin::kMillsRatio + 2 * shift_error) + margin::kUnderflowedMass;
    return {std::log1p(-(rest + error)), std::log1p(-std::max(rest - error, 0.0))};
  }
  double log_difference = 0;
  double cancellation = 0;
  if (h <= 0.25 && epsilon <= 2) {
    const double slope = MillsSlope(c, h);
    log_difference = std::log(mu) + std::log(slope);
    cancellation = 2 / slope;
  } else {
    const double near = MillsRatio(a);
    const double difference = near - MillsRatio(c + h);
    log_difference = std::log(difference);
    cancellation = 2 * near / difference;
  }
  const double error =
      margin::kMillsRatio * cancellation + shift_error + margin::Exponent(log_difference);
  const double value = log_density + log_difference;
  return {value - error, std::min(value + error, 0.0)};
}

Bounds GaussianPower(double mu, double false_alarm) {
  if (false_alarm == 0 || false_alarm == 1) return {false_alarm, false_alarm};
  const double z = internal::accounting::NormalTailInverse(std::log(false_alarm));
  const double error = margin::Probit(z, mu);
  return internal::accounting::FromLogarithms(
      {internal::accounting::LogNormalTail(z - mu + error),
       internal::accounting::LogNormalTail(z - mu - error)});
}

absl::StatusOr<double> GaussianMuFor(double epsilon, double delta) {
  const DefaultFloatingPoint environment;
  // Shares of a total may lie below the least epsilon of a request.
  if (!(epsilon > 0 && epsilon < kLeastEpsilon)) OPTNOISE_RETURN_IF_ERROR(CheckEpsilon(epsilon));
  OPTNOISE_RETURN_IF_ERROR(CheckDelta(delta));
  if (delta == 0) return Invalid("Gaussian noise needs a delta above 0");
  const double target = margin::LogBelow(delta);

  // Newton's method on log delta against log mu, from below; d delta / d mu is phi(a).
  const double tail = std::sqrt(-2 * target);
  double mu = std::max(2 * epsilon / (std::sqrt(tail * tail + 2 * epsilon) + tail), 2.5 * delta);
  for (int round = 0; round < 100; ++round) {
    const double value = GaussianLogDelta(mu, epsilon).upper;
    const double a = epsilon / mu - mu / 2;
    const double slope = std::exp(std::log(mu) - a * a / 2 - kLogRootTwoPi - value);
    // Near delta = 1 the logarithm flattens, and its own logarithm is the straighter curve.
    const double gap = value > -0.5 ? value * std::log(target / value) : target - value;
    const double step = std::clamp(gap / slope, -1.0, 1.0);
    mu *= std::exp(step);
    if (std::abs(step) < 1e-9) break;
  }

  // The solver only proposes.
  for (int place = -50; place < 0; ++place) {
    mu -= std::ldexp(mu, place);
    if (GaussianLogDelta(mu, epsilon).upper <= target) return mu;
  }
  return absl::InternalError("no Gaussian noise could be certified");
}

}  // namespace optnoise
