#include "optnoise/lib/privacy/lattice/internal/profile.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "optnoise/lib/privacy/internal/numerics.h"

namespace optnoise::internal::accounting {

Profile::Profile(Lattice lattice, Bounds infinite)
    : lattice_(std::move(lattice)), delta_at_(lattice_.size()), infinite_(infinite) {
  const double step = lattice_.step;
  infinite_.upper = AddUp(infinite_.upper, lattice_.escaped * (1 + margin::kLongSum));
  lattice_.drift += 4 * margin::Sum(lattice_.top, lattice_.bottom());
  log_error_ = std::log(lattice_.p.error) + LogHockeyStickPeak(lattice_.p.tilt) + margin::kLongSum;
  // Only positive terms are added, so nothing cancels.
  for (TiltedMasses* side : {&lattice_.p, &lattice_.q}) {
    const double ratio = std::exp(-side->tilt * step);
    for (size_t j = 1; j < lattice_.size(); ++j) side->weights[j] += ratio * side->weights[j - 1];
  }
  const double ratio = std::exp(-lattice_.p.tilt * step);
  const double kept = std::exp(-step);
  const double gained = -std::expm1(-step);
  for (size_t j = 1; j < lattice_.size(); ++j) {
    delta_at_[j] = ratio * (kept * delta_at_[j - 1] + gained * lattice_.p.weights[j - 1]);
  }
}

Profile Profile::FromCumulant(double tilt, double cumulant, Bounds infinite) {
  Lattice unknown;
  unknown.p = {.weights = {0}, .tilt = tilt, .log_scale = cumulant, .error = 1};
  unknown.q = {.weights = {0}, .tilt = tilt + 1, .error = kInfinity};
  return {std::move(unknown), infinite};
}

double Profile::LogMassError(const TiltedMasses& side) const {
  return side.log_scale_error +
         margin::TailLogMass(lattice_.size(), side.log_scale, side.tilt, lattice_.step);
}

double Profile::LogFiniteDelta(double epsilon) const {
  const TiltedMasses& p = lattice_.p;
  const double depth = lattice_.top - epsilon + lattice_.drift + margin::Depth(epsilon);
  double log_sum = log_error_ + p.tilt * depth;
  if (depth > 0) {
    const double point =
        std::min(std::floor(depth / lattice_.step), static_cast<double>(lattice_.size() - 1));
    const auto j = static_cast<size_t>(point);
    const double below = std::max(depth - point * lattice_.step, 0.0);
    const double sum = std::exp(-below) * delta_at_[j] - std::expm1(-below) * p.weights[j];
    log_sum = LogAdd(log_sum, std::log(sum) + p.tilt * point * lattice_.step);
  }
  const double result = log_sum + p.log_scale + LogMassError(p);
  return result < 0 ? result : 0;  // Also where the error has overflowed.
}

double Profile::UpperDelta(double epsilon) const {
  return std::min(AddUp(std::exp(LogFiniteDelta(epsilon)) + margin::kSubnormal, infinite_.upper),
                  1.0);
}

double Profile::RoundOffShare(double epsilon) const {
  return std::exp(log_error_ + lattice_.p.tilt * (lattice_.top - epsilon) + lattice_.p.log_scale -
                  LogFiniteDelta(epsilon));
}

double Profile::RoundOffOfAttack(double epsilon) const {
  const double point = std::floor((lattice_.top - epsilon) / lattice_.step);
  if (!(point >= 0 && point < static_cast<double>(lattice_.size()))) return 0;
  return 2 * lattice_.p.error / lattice_.p.weights[static_cast<size_t>(point)];
}

Profile::Attack Profile::AttackAt(size_t j) const {
  const auto log_mass = [&](const TiltedMasses& side, double sign) {
    return std::log(std::max(side.weights[j] + sign * side.error, 0.0)) + side.log_scale +
           side.tilt * static_cast<double>(j) * lattice_.step + sign * LogMassError(side);
  };
  const double log_power = log_mass(lattice_.p, -1);
  const double log_false_alarm = log_mass(lattice_.q, 1);
  return {log_power < 0 ? log_power : -kInfinity, log_false_alarm < 0 ? log_false_alarm : 0};
}

Bounds Profile::Answer(Question question) const {
  if (question.kind == Question::Kind::kEpsilon) return Epsilon(question.given);
  return question.kind == Question::Kind::kDelta ? Delta(question.given) : Power(question.given);
}

Bounds Profile::Epsilon(double delta) const {
  Bounds epsilon = {0, kInfinity};
  if (delta > infinite_.upper) {
    const double target = margin::LogDifferenceBelow(delta, infinite_.upper);
    const auto passes = [&](double value) { return LogFiniteDelta(value) <= target; };
    double high = std::max({lattice_.top, 1 / lattice_.p.tilt, 1e-300});
    while (high < 1e100 && !passes(high)) high *= 2;
    if (high < 1e100) epsilon.upper = LeastPassing(0, high, passes);
  }
  const double log_rest = margin::LogDifferenceAbove(delta, infinite_.lower);
  for (size_t j = 0; j < lattice_.size(); ++j) {
    const Attack attack = AttackAt(j);
    epsilon.lower =
        std::max(epsilon.lower, LogSubtract(attack.log_power, log_rest) - attack.log_false_alarm);
  }
  return epsilon;
}

Bounds Profile::Delta(double epsilon) const {
  double log_lower = -kInfinity;
  for (size_t j = 0; j < lattice_.size(); ++j) {
    const Attack attack = AttackAt(j);
    log_lower =
        std::max(log_lower, LogSubtract(attack.log_power, epsilon + attack.log_false_alarm));
  }
  return {infinite_.lower + std::exp(log_lower), UpperDelta(epsilon)};
}

// Any epsilon bounds the power by delta(epsilon) + e^epsilon false_alarm, and a coin that chooses
// between two attacks is an attack.
Bounds Profile::Power(double false_alarm) const {
  const double log_rate = std::log(false_alarm);
  const auto line = [&](double epsilon) {
    return (UpperDelta(epsilon) + std::exp(epsilon + log_rate)) * (1 + margin::kExpOfSum);
  };
  // Where the error term alone is least.
  const double tilt = lattice_.p.tilt;
  const double balanced =
      (log_error_ + lattice_.p.log_scale + tilt * lattice_.top + std::log(tilt) - log_rate) /
      (tilt + 1);
  Bounds power = {0, std::isfinite(balanced) ? std::min(line(balanced), 1.0) : 1};
  double best = 0;
  Attack before = {-kInfinity, -kInfinity};
  for (size_t j = 0; j <= lattice_.size(); ++j) {
    const bool inside = j < lattice_.size();
    if (inside) power.upper = std::min(power.upper, line(lattice_.LossAt(j) + 2 * lattice_.drift));
    const Attack attack =
        inside ? AttackAt(j) : Attack{std::log1p(-std::min(infinite_.upper, 1.0)), 0};
    if (attack.log_false_alarm <= log_rate) {
      best = std::max(best, std::exp(attack.log_power));
      before = attack;
      continue;
    }
    const double coin = std::exp(LogSubtract(log_rate, before.log_false_alarm) -
                                 LogSubtract(attack.log_false_alarm, before.log_false_alarm));
    best = std::max(best, std::lerp(std::exp(before.log_power), std::exp(attack.log_power), coin));
  }
  power.lower = (infinite_.lower + best) * (1 - margin::kExpOfSum);
  return power;
}

std::vector<double> Profile::Corners(size_t most) const {
  std::vector<double> corners;
  for (size_t j = 0; j < lattice_.size() && lattice_.LossAt(j) >= 0;
       j += lattice_.size() / most + 1) {
    corners.push_back(lattice_.LossAt(j) + 2 * lattice_.drift);
  }
  return corners;
}

}  // namespace optnoise::internal::accounting
