// The distribution of one value of the joint staircase. joint_staircase_transform.cc draws it.
#include "optnoise/lib/noise/internal/joint/joint_staircase.h"

#include <algorithm>
#include <boost/math/quadrature/gauss.hpp>
#include <cmath>
#include <numbers>

#include "optnoise/lib/noise/internal/quadrature.h"
#include "optnoise/lib/noise/internal/quiet_math.h"

namespace optnoise::internal {
namespace {

// With more steps than this, the smooth radius gives tails that are right to about 1e-5.
constexpr double kMostRadii = 2048;

// The range of radii outside which r^power e^(-epsilon r) is below e^-45 of its peak.
struct RadialRange {
  RadialRange(double power, double epsilon)
      : low(std::max(0.0, power - 9.5 * std::sqrt(power)) / epsilon),
        high((power + 9.5 * std::sqrt(power) + 40) / epsilon) {}
  bool few_steps() const { return high - low < kMostRadii; }
  // Whole steps around it: at a high epsilon, rare outer steps still dominate the error.
  int64_t first() const { return std::max<int64_t>(0, static_cast<int64_t>(low) - 1); }
  int64_t last() const { return static_cast<int64_t>(high) + 2; }

  double low;
  double high;
};

// log of the sum over k of (k + gamma)^power e^(-epsilon (k + gamma)), or of its integral.
double LogRadialTotal(double power, double epsilon, std::optional<double> gamma) {
  const RadialRange range(power, epsilon);
  if (!gamma || !range.few_steps()) return LogGamma(power + 1) - (power + 1) * std::log(epsilon);
  const auto log_weight = [&](double k) {
    return power * std::log(k + *gamma) - epsilon * (k + *gamma);
  };
  const double below_peak = std::max(0.0, std::floor(power / epsilon - *gamma));
  const double peak = std::max(log_weight(below_peak), log_weight(below_peak + 1));
  double sum = 0;
  for (int64_t k = range.first(); k <= range.last(); ++k) {
    sum += std::exp(log_weight(static_cast<double>(k)) - peak);
  }
  return peak + std::log(sum);
}

}  // namespace

JointStaircaseNoise::JointStaircaseNoise(const Shape& shape)
    : shape_(shape),
      dimension_(static_cast<double>(shape.dimension)),
      unit_peak_(shape.body == Body::kCube ? 1
                 : shape.body == Body::kL1Ball
                     ? dimension_
                     : 2 * std::numbers::inv_sqrtpi *
                           std::exp(LogGamma(dimension_ / 2 + 1) - LogGamma((dimension_ + 1) / 2))),
      log_total_(LogRadialTotal(dimension_, shape.epsilon, shape.gamma)) {
  const RadialRange range(dimension_, shape.epsilon);
  if (!shape.gamma || !range.few_steps()) return;
  for (int64_t k = range.first(); k <= range.last(); ++k) {
    const double radius = static_cast<double>(k) + *shape.gamma;
    steps_.emplace_back(
        radius, std::exp(dimension_ * std::log(radius) - shape.epsilon * radius - log_total_));
  }
}

// The first harmonic in Poisson's summation formula for the weights.
double JointStaircaseNoise::StepEffect() const {
  return std::pow(std::hypot(1.0, 2 * std::numbers::pi / shape_.epsilon), -(dimension_ + 1));
}

double JointStaircaseNoise::OverRadii(double from, absl::FunctionRef<double(double)> function,
                                      bool smooth) const {
  double sum = 0;
  if (!steps_.empty() && !smooth) {
    for (const auto& [radius, chance] : steps_) {
      if (radius > from) sum += chance * function(radius);
    }
    return sum;
  }
  const double epsilon = shape_.epsilon;
  const RadialRange range(dimension_, epsilon);
  const double log_total = LogRadialTotal(dimension_, epsilon, {});
  const auto weighted = [&](double radius) {
    return std::exp(dimension_ * std::log(radius) - epsilon * radius - log_total) *
           function(radius);
  };
  // Panels crowd toward the start, where a low dimension has its peak.
  const double low = std::max(from, range.low);
  const double length = range.high - low;
  if (length <= 0) return 0;
  double start = 0;
  for (const double end : {0.04, 0.2, 0.45, 1.0}) {
    sum += boost::math::quadrature::gauss<double, 20>::integrate(weighted, low + start * length,
                                                                 low + end * length);
    start = end;
  }
  return sum;
}

double JointStaircaseNoise::UnitDensity(double size) const {
  if (shape_.body == Body::kCube) return 1;
  if (size >= 1) return 0;
  const bool round = shape_.body == Body::kL2Ball;
  return unit_peak_ *
         std::exp((dimension_ - 1) * (round ? std::log1p(-size * size) / 2 : std::log1p(-size)));
}

double JointStaircaseNoise::UnitTail(double size) const {
  if (size >= 1) return 0;
  if (shape_.body == Body::kCube) return 1 - size;
  if (shape_.body == Body::kL1Ball) return std::exp(dimension_ * std::log1p(-size));
  return BetaTail(0.5, (dimension_ + 1) / 2, size * size);
}

double JointStaircaseNoise::UnitMoment(double power) const {
  if (shape_.body == Body::kCube) return 1 / (power + 1);
  if (shape_.body == Body::kL1Ball) {
    return std::exp(LogGamma(power + 1) + LogGamma(dimension_ + 1) -
                    LogGamma(dimension_ + power + 1));
  }
  return std::numbers::inv_sqrtpi *
         std::exp(LogGamma((power + 1) / 2) + LogGamma(dimension_ / 2 + 1) -
                  LogGamma((dimension_ + power) / 2 + 1));
}

double JointStaircaseNoise::Density(double size) const {
  const double units = size / shape_.radius;
  const auto at_radius = [&](double radius) { return UnitDensity(units / radius) / radius; };
  return OverRadii(units, at_radius, false) / (2 * shape_.radius);
}

double JointStaircaseNoise::Tail(double size) const {
  const double units = size / shape_.radius;
  return std::min(1.0, OverRadii(
                           units, [&](double radius) { return UnitTail(units / radius); }, false));
}

double JointStaircaseNoise::Mean(const Cost& cost, double from, double to) const {
  // The far radii are not summed, so a cost that outgrows the density has to be caught apart.
  const double far = shape_.radius * (RadialRange(dimension_, shape_.epsilon).high + 2);
  const double unit = UnitMoment(1);
  const auto at_radius = [&](double units) {
    const double radius = units * shape_.radius;
    const double end = std::min(to, radius);
    if (from >= end) return 0.0;
    if (shape_.body == Body::kCube) return cost.MeanOver(from, end) * (end - from) / radius;
    const auto density = [&](double size) { return UnitDensity(size / radius) / radius; };
    return IntegrateCost(cost, density, from, std::min(end, 60 * unit * radius), 4 * unit * radius,
                         false);
  };
  const double mean = OverRadii(from / shape_.radius, at_radius, StepEffect() < 1e-5);
  const double edge = at_radius(far / shape_.radius) * std::exp(-std::max(45.0, shape_.epsilon));
  // NOLINTNEXTLINE(bugprone-narrowing-conversions): misreads an infinite constant.
  return from > 0 || std::abs(edge) <= 1e-4 * std::abs(mean) + 1e-18 ? mean : kInfinity;
}

double JointStaircaseNoise::Moment(double power) const {
  // Both totals must be sums, or both integrals.
  const bool stepped = RadialRange(dimension_ + power, shape_.epsilon).few_steps();
  const std::optional<double> gamma = stepped ? shape_.gamma : std::nullopt;
  const double log_total = stepped ? log_total_ : LogRadialTotal(dimension_, shape_.epsilon, {});
  return std::exp(LogRadialTotal(dimension_ + power, shape_.epsilon, gamma) - log_total +
                  power * std::log(shape_.radius)) *
         UnitMoment(power);
}

// As for one value, a lowest step that is narrow but likely must still span many cells. One value
// in doubt sends its whole vector to the fallback, so long vectors get up to 64 times the cell.
double JointStaircaseNoise::TypicalSize() const {
  const double mean = Moment(1) * std::clamp(dimension_ / 32, 1.0, 64.0);
  if (!shape_.gamma) return mean;
  const double gamma = *shape_.gamma;
  const bool likely = dimension_ * std::log(gamma) - shape_.epsilon * gamma - log_total_ > -7;
  return likely ? std::min(mean, 256 * gamma * shape_.radius * UnitMoment(1)) : mean;
}

}  // namespace optnoise::internal
