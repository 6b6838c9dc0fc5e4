// What each compared noise gives an attacker. Equal epsilons do not mean equal power: the staircase
// has less error than Laplace because nearly all of its outputs carry the whole of epsilon.
#pragma once

#include <absl/status/statusor.h>

#include <optional>

#include "optnoise/optimizer/comparison/comparison.h"

namespace optnoise::internal {

// The most often that an attacker who sees all of a plan's releases detects a person. NaN where the
// accountant cannot tell.
double AttackerPower(const NoisePlan& plan, double false_alarm);

struct PowerGap {
  double false_alarm;
  double power;
  double baseline_power;
};
// At the given rate, or else at the round one where the plan's power leads the baseline's most.
absl::StatusOr<PowerGap> WidestPowerGap(const NoisePlan& plan, const NoisePlan& baseline,
                                        std::optional<double> false_alarm);

// The same form of noise, at the greatest epsilon that keeps the attacker within `power`.
absl::StatusOr<NoisePlan> PlanAtPower(const NoisePlan& plan, double false_alarm, double power);

}  // namespace optnoise::internal
