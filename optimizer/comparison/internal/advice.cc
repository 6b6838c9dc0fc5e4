#include "optnoise/optimizer/comparison/internal/advice.h"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <cmath>

#include "optnoise/lib/support/status.h"
#include "optnoise/optimizer/comparison/internal/attacker.h"

namespace optnoise::internal {
namespace {

constexpr double kSlightGain = 1.1;
constexpr double kTiedGain = 1 + 1e-6;

std::string GainInWords(double gain) {
  if (std::isinf(gain)) return "zero, unlike";
  if (gain >= 2) return absl::StrFormat("%.3g times lower than", gain);
  return absl::StrFormat("%.2g%% lower than", 100 * (1 - 1 / gain));
}

const char* BaselineName(const NoisePlan& plan) {
  return plan.type == ValueType::kInteger ? "geometric (integer Laplace)" : "Laplace";
}

std::string NoiseName(const NoisePlan& plan) {
  if (plan.mechanism == Family::kLaplace) return BaselineName(plan);
  return plan.mechanism == Family::kGaussian ? "Gaussian" : plan.mechanism;
}

// Two digits, and more where those would read as 100%.
std::string ShareInWords(double share) {
  if (share > 0.9999) return "over 99.99%";
  return absl::StrFormat("%.*g%%", share < 0.99 ? 2 : 4, 100 * share);
}

std::string WhichNoise(const Comparison& comparison) {
  const NoisePlan& best = comparison.plans[comparison.best];
  const NoisePlan* const laplace = comparison.Find(Family::kLaplace);
  const std::string loss = LossInWords(best.request.loss);
  const double gain = comparison.Gain(best);
  const auto use = [&](const NoisePlan& plan) {
    const std::string figure = absl::StrFormat("its %s is %.4g", loss, plan.expected_loss);
    if (!comparison.equal_power) {
      return absl::StrFormat("At epsilon %g, use %s noise: %s", comparison.epsilon, NoiseName(plan),
                             figure);
    }
    return absl::StrFormat(
        "For the attacker's power that %s noise allows at epsilon %g, use %s noise at epsilon "
        "%.4g: %s",
        BaselineName(plan), comparison.epsilon, NoiseName(plan), plan.epsilon, figure);
  };
  if (laplace == nullptr) return use(best) + ". Laplace cannot serve this request.";
  if (gain <= kTiedGain) return use(*laplace) + ", and no other noise here does better.";
  std::string text = absl::StrFormat("%s, %s the %.4g of %s noise.", use(best), GainInWords(gain),
                                     laplace->expected_loss, BaselineName(best));
  if (best.mechanism == Family::kGaussian) {
    text += " The Gaussian wins here, and the staircase does not help.";
  } else if (gain < kSlightGain) {
    const bool staircase = best.mechanism.ends_with(Family::kStaircase);
    text += Concat(staircase ? " The staircase" : " It", " barely helps here.");
  }
  return text;
}

std::string WhatAnAttackerGains(const Comparison& comparison) {
  const NoisePlan& best = comparison.plans[comparison.best];
  const NoisePlan* const laplace = comparison.Find(Family::kLaplace);
  if (laplace == nullptr) return "";
  if (comparison.equal_power) {
    return absl::StrFormat(
        " At %g%% false alarms, an attacker then detects a person %s of the time. At other rates "
        "the powers differ%s.",
        100 * comparison.false_alarm.value_or(0),
        ShareInWords(comparison.attacker_powers[comparison.best]),
        best.epsilon > comparison.epsilon ? ", and a budget is charged the greater epsilon" : "");
  }
  if (comparison.Gain(best) <= kTiedGain) return "";
  const absl::StatusOr<PowerGap> gap = WidestPowerGap(best, *laplace, comparison.false_alarm);
  if (!gap.ok()) return " Less error may give an attacker more power, which was not worked out.";
  const std::string power = ShareInWords(gap->power);
  const std::string baseline_power = ShareInWords(gap->baseline_power);
  const std::string detects =
      absl::StrFormat("%g%% false alarms, an attacker detects a person %s of the time",
                      100 * gap->false_alarm, power);
  if (power == baseline_power) return Concat(" At ", detects, " under either.");
  return Concat(gap->power > gap->baseline_power ? " That has a price: at " : " At ", detects,
                " under ", NoiseName(best), " noise, and ", baseline_power, " under ",
                BaselineName(best), " noise.");
}

// Whole numbers gain only where a person moves a value by a few units.
std::string HintAtIntegers(const Comparison& comparison) {
  constexpr double kMostUnits = 16;
  constexpr double kWorthSaying = 0.97;
  const NoisePlan& best = comparison.plans[comparison.best];
  const double bound = best.request.sensitivity.bound();
  if (best.type == ValueType::kInteger || comparison.equal_power || !best.request.scales.empty() ||
      bound > kMostUnits || bound != std::floor(bound)) {
    return "";
  }
  Request request = best.request;
  request.gamma.reset();
  const absl::StatusOr<NoisePlan> whole = PlanNoise(
      bound == 1 ? Family::kLaplace : Family::kPlainStaircase, request, ValueType::kInteger);
  if (!whole.ok() || whole->expected_loss >= kWorthSaying * best.expected_loss) return "";
  return absl::StrFormat(
      " If the values are whole numbers, such as counts, ask for integer noise: its %s is %.4g.",
      LossInWords(request.loss), whole->expected_loss);
}

}  // namespace

std::string LossInWords(const Loss& loss) {
  const double parameter = loss.parameter();
  switch (loss.kind()) {
    case Loss::Kind::kPower:
      if (parameter == 2) return "variance";
      if (parameter == 1) return "mean absolute error";
      return absl::StrFormat("mean of |error|^%g", parameter);
    case Loss::Kind::kHuber:
      return "mean Huber loss";
    case Loss::Kind::kExceeds:
      return absl::StrFormat("chance of an error above %g", parameter);
    case Loss::Kind::kQuantile:
      return absl::StrFormat("%g%% error bar", 100 * parameter);
    default:
      return "expected loss";
  }
}

std::string Recommendation(const Comparison& comparison) {
  return WhichNoise(comparison) + WhatAnAttackerGains(comparison) + HintAtIntegers(comparison);
}

}  // namespace optnoise::internal
