#include "optnoise/optimizer/comparison/comparison.h"

#include <limits>
#include <utility>

#include "optnoise/lib/support/interruption.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/optimizer/comparison/internal/advice.h"
#include "optnoise/optimizer/comparison/internal/attacker.h"
#include "optnoise/optimizer/comparison/internal/side_by_side.h"

namespace optnoise {
namespace {

absl::Status HoldToEqualPower(Comparison& comparison) {
  const NoisePlan* const laplace = comparison.Find(Family::kLaplace);
  if (laplace == nullptr) {
    return Invalid("equal power means Laplace's, and Laplace cannot serve this request");
  }
  OPTNOISE_ASSIGN_OR_RETURN(const internal::PowerGap gap,
                            internal::WidestPowerGap(comparison.plans[comparison.best], *laplace,
                                                     comparison.false_alarm));
  if (gap.baseline_power > 1 - 1e-6) {
    return Invalid("at epsilon ", comparison.epsilon,
                   " the attacker always succeeds, so there is no power to hold equal");
  }
  comparison.equal_power = true;
  comparison.false_alarm = gap.false_alarm;
  comparison.best = 0;
  for (const NoisePlan& plan : std::exchange(comparison.plans, {})) {
    absl::StatusOr<NoisePlan> held = plan;
    if (plan.mechanism != Family::kLaplace)
      held = internal::PlanAtPower(plan, gap.false_alarm, gap.baseline_power);
    if (!held.ok()) {
      comparison.left_out.push_back({plan.mechanism, std::string(held.status().message())});
      continue;
    }
    comparison.plans.push_back(*std::move(held));
    if (comparison.plans.back().expected_loss < comparison.plans[comparison.best].expected_loss) {
      comparison.best = comparison.plans.size() - 1;
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Comparison> CompareAt(const ComparisonRequest& asked, double epsilon) {
  OPTNOISE_ASSIGN_OR_RETURN(Comparison comparison, internal::PlanSideBySide(asked, epsilon));
  comparison.false_alarm = asked.false_alarm;
  if (asked.equal_power) OPTNOISE_RETURN_IF_ERROR(HoldToEqualPower(comparison));
  if (const std::optional<double> rate = comparison.false_alarm) {
    for (const NoisePlan& plan : comparison.plans) {
      comparison.attacker_powers.push_back(internal::AttackerPower(plan, *rate));
    }
  }
  comparison.recommendation = internal::Recommendation(comparison);
  OPTNOISE_RETURN_IF_ERROR(CheckInterruption());
  return comparison;
}

}  // namespace

const NoisePlan* Comparison::Find(std::string_view mechanism) const {
  for (const NoisePlan& plan : plans) {
    if (plan.mechanism == mechanism) return &plan;
  }
  return nullptr;
}

double Comparison::Gain(const NoisePlan& plan) const {
  const NoisePlan* const laplace = Find(Family::kLaplace);
  if (laplace == nullptr) return std::numeric_limits<double>::quiet_NaN();
  return laplace->expected_loss == plan.expected_loss ? 1
                                                      : laplace->expected_loss / plan.expected_loss;
}

absl::StatusOr<std::vector<Comparison>> Compare(const ComparisonRequest& asked,
                                                const std::vector<double>& epsilons,
                                                const std::function<void()>& after_each) {
  if (epsilons.empty() || epsilons.size() > kMostComparedEpsilons) {
    return Invalid("give from 1 to ", kMostComparedEpsilons, " values of epsilon, such as 1,2,4");
  }
  if (asked.false_alarm && !(*asked.false_alarm > 0 && *asked.false_alarm < 1)) {
    return Invalid("the false-alarm rate must be above 0 and below 1");
  }
  std::vector<Comparison> comparisons;
  for (const double epsilon : epsilons) {
    OPTNOISE_ASSIGN_OR_RETURN(comparisons.emplace_back(), CompareAt(asked, epsilon));
    if (after_each) after_each();
  }
  return comparisons;
}

}  // namespace optnoise
