// The distribution of one value of the joint staircase. Its body draws it.
#include "optnoise/lib/noise/internal/joint/joint_staircase.h"

#include <algorithm>
#include <boost/math/quadrature/gauss.hpp>
#include <cmath>
#include <numbers>

#include "optnoise/lib/noise/internal/quiet_math.h"
#include "optnoise/lib/noise/internal/staircase/timing.h"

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

JointStaircaseNoise::JointStaircaseNoise(std::shared_ptr<const Body> body, const RadiusLaw& law)
    : body_(std::move(body)),
      law_(law),
      dimension_(static_cast<double>(body_->dimension())),
      log_total_(LogRadialTotal(dimension_, law.epsilon, law.gamma)) {
  const RadialRange range(dimension_, law.epsilon);
  if (!law.gamma || !range.few_steps()) return;
  for (int64_t k = range.first(); k <= range.last(); ++k) {
    const double radius = static_cast<double>(k) + *law.gamma;
    steps_.emplace_back(
        radius, std::exp(dimension_ * std::log(radius) - law.epsilon * radius - log_total_));
  }
}

// The first harmonic in Poisson's summation formula for the weights.
double JointStaircaseNoise::StepEffect() const {
  return std::pow(std::hypot(1.0, 2 * std::numbers::pi / law_.epsilon), -(dimension_ + 1));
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
  const double epsilon = law_.epsilon;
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

double JointStaircaseNoise::Density(double size) const {
  const double units = size / law_.unit;
  const auto at_radius = [&](double radius) { return body_->Density(units / radius) / radius; };
  return OverRadii(units, at_radius, false) / (2 * law_.unit);
}

double JointStaircaseNoise::Tail(double size) const {
  const double units = size / law_.unit;
  return std::min(1.0,
                  OverRadii(
                      units, [&](double radius) { return body_->Tail(units / radius); }, false));
}

double JointStaircaseNoise::Mean(const Cost& cost, double from, double to) const {
  // The far radii are not summed, so a cost that outgrows the density has to be caught apart.
  const double far = law_.unit * (RadialRange(dimension_, law_.epsilon).high + 2);
  const auto at_radius = [&](double units) {
    const double radius = units * law_.unit;
    const double end = std::min(to, radius);
    return from < end ? body_->Mean(cost, from, end, radius) : 0;
  };
  const double mean = OverRadii(from / law_.unit, at_radius, StepEffect() < 1e-5);
  const double edge = at_radius(far / law_.unit) * std::exp(-std::max(45.0, law_.epsilon));
  // NOLINTNEXTLINE(bugprone-narrowing-conversions): misreads an infinite constant.
  return from > 0 || std::abs(edge) <= 1e-4 * std::abs(mean) + 1e-18 ? mean : kInfinity;
}

double JointStaircaseNoise::Moment(double power) const {
  // Both totals must be sums, or both integrals.
  const bool stepped = RadialRange(dimension_ + power, law_.epsilon).few_steps();
  const std::optional<double> gamma = stepped ? law_.gamma : std::nullopt;
  const double log_total = stepped ? log_total_ : LogRadialTotal(dimension_, law_.epsilon, {});
  return std::exp(LogRadialTotal(dimension_ + power, law_.epsilon, gamma) - log_total +
                  power * std::log(law_.unit)) *
         body_->Moment(power);
}

double JointStaircaseNoise::TypicalSize() const {
  const double mean = Moment(1) * body_->GridWidening();
  if (!law_.gamma) return mean;
  const double gamma = *law_.gamma;
  const double step = law_.unit * body_->Moment(1);
  const auto log_chance = [&](double radius) {
    return dimension_ * std::log(radius) - law_.epsilon * radius - log_total_;
  };
  // As for one value, a lowest step that is narrow but likely must still span many cells.
  const double typical = log_chance(gamma) > -7 ? std::min(mean, 256 * gamma * step) : mean;
  if (log_chance(gamma) > -1 && log_chance(1 + gamma) < std::log(timing::kRareStep)) return typical;
  // Any of the values can be in doubt, and the series err by eight times what rounding does.
  return std::max(typical, step * 8 * dimension_ / timing::kMostCellsInAStep / timing::kLeastCell);
}

}  // namespace optnoise::internal
