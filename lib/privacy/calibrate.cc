#include "optnoise/lib/privacy/calibrate.h"

#include <algorithm>
#include <cmath>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/support/interruption.h"
#include "optnoise/lib/support/status.h"

namespace optnoise {
namespace {

using internal::DefaultFloatingPoint;
using internal::kInfinity;

absl::Status CheckTarget(const PrivacyTarget& target) {
  if (target.kind == PrivacyTarget::Kind::kDp) {
    if (target.most > 0 && target.most < kInfinity && target.at >= 0 && target.at < 1) {
      return absl::OkStatus();
    }
    return Invalid("a target needs an epsilon above 0, and a delta from 0 to below 1");
  }
  if (target.at > 0 && target.at < target.most && target.most < 1) return absl::OkStatus();
  return Invalid("a target needs 0 < false-alarm rate < power < 1");
}

struct Trial {
  double strength = 0;
  double excess = 0;  // The logarithm of the cost over the target, which is near a straight line.
  bool safe = false;
  double precision = 0;  // The relative change in strength that is not worth another trial.
};

absl::StatusOr<Trial> Try(const Guarantee& guarantee, double strength, const PrivacyTarget& target,
                          double tolerance) {
  OPTNOISE_ASSIGN_OR_RETURN(const Accountant accountant,
                            Accountant::Create({guarantee}, tolerance));
  const bool dp = target.kind == PrivacyTarget::Kind::kDp;
  // An epsilon that is not well above delta leaps from 0 with the strength; delta does not.
  const bool by_delta = dp && target.most < 10 * target.at;
  const double most = by_delta ? target.at : target.most;
  OPTNOISE_ASSIGN_OR_RETURN(const Bounds cost, by_delta ? accountant.Delta(target.most)
                                               : dp     ? accountant.Epsilon(target.at)
                                                        : accountant.Power(target.at));
  const auto scale = [&](double value) {
    return dp ? value : std::log(value / target.at) + std::log((1 - target.at) / (1 - value));
  };
  const double gap = 1 - scale(cost.lower) / scale(cost.upper);
  return Trial{strength, std::log(scale(cost.upper) / scale(most)), cost.upper <= most,
               gap < 1 ? std::clamp(gap / 8, 1e-12, 1e-3) : tolerance / 8};
}

}  // namespace

absl::StatusOr<double> Calibrate(const std::function<Guarantee(double strength)>& all_releases,
                                 const PrivacyTarget& target, double safe_strength,
                                 double tolerance, double first_guess) {
  constexpr double kLeastStrength = 1e-100;
  constexpr double kMostStrength = 1e100;
  const DefaultFloatingPoint environment;
  OPTNOISE_RETURN_IF_ERROR(CheckTarget(target));
  if (!(safe_strength >= 0 && safe_strength < kInfinity)) {
    return Invalid("the safe strength must be finite and at least 0");
  }
  double safe = safe_strength;
  double unsafe = kInfinity;
  double strength = first_guess > safe ? first_guess : safe > 0 ? safe : 0.01;
  double leap = 4;
  // Rough trials find the neighbourhood. Their upper bounds are as valid as any.
  double current_tolerance = std::max(tolerance, 0.05);
  Trial previous;
  for (int round = 0; round < 60; ++round) {
    const absl::StatusOr<Trial> tried =
        Try(all_releases(strength), strength, target, current_tolerance);
    OPTNOISE_RETURN_IF_ERROR(CheckInterruption());
    if (!tried.ok() && round == 0) return tried.status();
    const Trial trial = tried.value_or(Trial{strength, kInfinity, false, 1e-6});
    const bool fine = current_tolerance == tolerance;
    if (trial.safe) safe = std::max(safe, strength);
    if (!trial.safe && (fine || trial.excess > 0.1)) unsafe = strength;
    if (unsafe <= safe * (1 + trial.precision)) break;
    if (fine && trial.safe && trial.excess >= -trial.precision) break;
    if (std::abs(trial.excess) <= 0.1) current_tolerance = tolerance;

    // The secant, aimed just inside the target; where that fails, bisection or a growing leap.
    double slope = (trial.excess - previous.excess) / std::log(strength / previous.strength);
    if (!(slope > 0 && slope < kInfinity)) slope = 1;
    double next =
        strength * std::exp(std::clamp(-(trial.excess + trial.precision / 2) / slope, -8.0, 8.0));
    if (!(std::isfinite(trial.excess) && next > safe && next < unsafe) ||
        (round > 12 && round % 2 == 0)) {
      next = safe == 0             ? std::min(unsafe, strength) / leap
             : unsafe == kInfinity ? safe * leap
                                   : std::sqrt(safe) * std::sqrt(unsafe);

      leap *= 2;
    }
    if (next < kLeastStrength || next > kMostStrength) break;
    previous = trial;
    strength = next;
  }
  if (safe > 0) return safe;
  return Invalid("no amount of this noise meets the privacy target");
}

}  // namespace optnoise
