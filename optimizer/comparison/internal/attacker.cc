#include "optnoise/optimizer/comparison/internal/attacker.h"

#include <algorithm>
#include <array>
#include <boost/math/tools/toms748_solve.hpp>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "optnoise/lib/noise/internal/quiet_math.h"
#include "optnoise/lib/privacy/accountant.h"
#include "optnoise/lib/privacy/parameters.h"
#include "optnoise/lib/support/interruption.h"
#include "optnoise/lib/support/status.h"

namespace optnoise::internal {
namespace {

constexpr double kPowerTolerance = 2e-3;  // The advice shows two digits.
constexpr std::array kRoundFalseAlarms = {0.5,  0.4,  0.3,  0.2,  0.1,  0.05, 0.02,
                                          0.01, 5e-3, 2e-3, 1e-3, 1e-4, 1e-5, 1e-6};

absl::StatusOr<TradeOff> CurveOf(const NoisePlan& plan) {
  OPTNOISE_ASSIGN_OR_RETURN(
      const Accountant accountant,
      Accountant::Create({plan.guarantee.Repeated(plan.request.releases)}, kPowerTolerance));
  return accountant.Curve();
}

}  // namespace

double AttackerPower(const NoisePlan& plan, double false_alarm) {
  const absl::StatusOr<TradeOff> curve = CurveOf(plan);
  return curve.ok() ? curve->Power(false_alarm) : std::numeric_limits<double>::quiet_NaN();
}

absl::StatusOr<PowerGap> WidestPowerGap(const NoisePlan& plan, const NoisePlan& baseline,
                                        std::optional<double> false_alarm) {
  OPTNOISE_ASSIGN_OR_RETURN(const TradeOff curve, CurveOf(plan));
  OPTNOISE_ASSIGN_OR_RETURN(const TradeOff baseline_curve, CurveOf(baseline));
  const auto at = [&](double rate) {
    return PowerGap{rate, curve.Power(rate), baseline_curve.Power(rate)};
  };
  if (false_alarm) return at(*false_alarm);
  constexpr double kUsualFalseAlarm = 0.05;  // Stays where the plan leads at no rate.
  PowerGap widest = at(kUsualFalseAlarm);
  double lead = std::max(widest.power - widest.baseline_power, 1e-4);
  for (const double rate : kRoundFalseAlarms) {
    const PowerGap gap = at(rate);
    if (gap.power - gap.baseline_power <= lead) continue;
    lead = gap.power - gap.baseline_power;
    widest = gap;
  }
  return widest;
}

absl::StatusOr<NoisePlan> PlanAtPower(const NoisePlan& plan, double false_alarm, double power) {
  std::optional<NoisePlan> greatest;
  // Never 0, and positive wherever the noise cannot serve or the power is unknown.
  const auto excess = [&](double log_epsilon) {
    Request request = plan.request;
    request.epsilon = std::clamp(std::exp(log_epsilon), kLeastEpsilon, kMostEpsilon);
    absl::StatusOr<NoisePlan> trial = PlanNoise(plan.form(), request, plan.type);
    const double over = trial.ok() ? AttackerPower(*trial, false_alarm) - power : 1;
    if (!(over <= 0)) return std::isnan(over) ? 1 : over;
    if (!greatest || trial->epsilon > greatest->epsilon) greatest = *std::move(trial);
    return over - 1e-15;
  };
  double near = std::log(plan.epsilon);
  double at_near = excess(near);
  double far = near;
  double at_far = at_near;
  for (double step = at_near > 0 ? -0.5 : 0.5; (at_far > 0) == (at_near > 0); step *= 2) {
    if (far <= std::log(kLeastEpsilon) && step < 0) break;
    if (far >= std::log(kMostEpsilon) && step > 0) break;
    near = std::exchange(far, far + step);
    at_near = std::exchange(at_far, excess(far));
  }
  if ((at_far > 0) != (at_near > 0)) {
    if (far < near) {
      std::swap(near, far);
      std::swap(at_near, at_far);
    }
    std::uintmax_t iterations = 40;
    const auto close = [](double low, double high) { return high - low < 1e-4; };
    boost::math::tools::toms748_solve(excess, near, far, at_near, at_far, close, iterations,
                                      QuietMath());
  }
  OPTNOISE_RETURN_IF_ERROR(CheckInterruption());
  if (!greatest) return Invalid("no epsilon was found that holds the attacker to Laplace's power");
  return *std::move(greatest);
}

}  // namespace optnoise::internal
