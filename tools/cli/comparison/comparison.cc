#include "optnoise/tools/cli/comparison/comparison.h"

#include <absl/strings/str_format.h>

#include <cmath>
#include <limits>

#include "optnoise/lib/support/status.h"
#include "optnoise/tools/cli/output/progress.h"

namespace optnoise::cli {
namespace {

constexpr double kSlightGain = 1.1;
constexpr double kTiedGain = 1 + 1e-6;

std::string GainInWords(double gain) {
  if (std::isinf(gain)) return "zero, unlike";
  if (gain >= 2) return absl::StrFormat("%.3g times lower than", gain);
  return absl::StrFormat("%.2g%% lower than", 100 * (1 - 1 / gain));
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

absl::StatusOr<Comparison> CompareAt(const NoiseChoice& noise, double epsilon) {
  Request request = noise.request;
  request.epsilon = epsilon;
  std::vector<Candidate> candidates;
  if (noise.family == Family::kBest) {
    OPTNOISE_ASSIGN_OR_RETURN(candidates, CompareNoise(request, noise.type));
  } else {
    OPTNOISE_ASSIGN_OR_RETURN(NoisePlan plan, PlanNoise(noise.family, request, noise.type));
    if (noise.family != Family::kLaplace) {
      request.gamma.reset();
      candidates.push_back(
          {std::string(Family::kLaplace), PlanNoise(Family::kLaplace, request, noise.type)});
    }
    const bool best = candidates.empty() || !candidates[0].plan.ok() ||
                      plan.expected_loss < candidates[0].plan->expected_loss;
    candidates.push_back({plan.mechanism, plan, best});
  }
  Comparison comparison;
  comparison.epsilon = epsilon;
  std::string reasons;
  for (Candidate& candidate : candidates) {
    if (!candidate.plan.ok()) {
      const std::string reason(candidate.plan.status().message());
      comparison.left_out.push_back({candidate.mechanism, reason});
      reasons += Concat("\n  ", candidate.mechanism, ": ", reason);
      continue;
    }
    if (candidate.best) comparison.best = comparison.plans.size();
    comparison.plans.push_back(*std::move(candidate.plan));
  }
  if (comparison.plans.empty()) return Invalid("no noise can serve this request:", reasons);
  return comparison;
}

absl::StatusOr<std::vector<Comparison>> CompareAtEach(const NoiseChoice& noise,
                                                      const std::vector<double>& epsilons) {
  if (epsilons.empty() || epsilons.size() > kMostComparedEpsilons) {
    return Invalid("give from 1 to ", kMostComparedEpsilons, " values of epsilon, such as 1,2,4");
  }
  std::vector<Comparison> comparisons;
  Progress progress("comparing", static_cast<double>(epsilons.size()));
  for (const double epsilon : epsilons) {
    OPTNOISE_ASSIGN_OR_RETURN(comparisons.emplace_back(), CompareAt(noise, epsilon));
    progress.Advance(1);
  }
  return comparisons;
}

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
  const NoisePlan& best = comparison.plans[comparison.best];
  const NoisePlan* const laplace = comparison.Find(Family::kLaplace);
  const bool integer = best.type == ValueType::kInteger;
  const char* const baseline = integer ? "geometric (integer Laplace)" : "Laplace";
  const std::string loss = LossInWords(best.request.loss);
  const double gain = comparison.Gain(best);
  const auto use = [&](const std::string& name) {
    return absl::StrFormat("At epsilon %g, use %s noise", comparison.epsilon, name);
  };
  if (laplace == nullptr) {
    return absl::StrFormat("%s: its %s is %.4g. Laplace cannot serve this request.",
                           use(best.mechanism), loss, best.expected_loss);
  }
  if (gain <= kTiedGain) {
    return absl::StrFormat("%s: its %s is %.4g, and no other noise here does better.",
                           use(baseline), loss, laplace->expected_loss);
  }
  const bool gaussian = best.mechanism == Family::kGaussian;
  std::string text = absl::StrFormat(
      "%s: its %s is %.4g, %s the %.4g of %s noise.", use(gaussian ? "Gaussian" : best.mechanism),
      loss, best.expected_loss, GainInWords(gain), laplace->expected_loss, baseline);
  if (gaussian) {
    text += " The Gaussian wins here, and the staircase does not help.";
  } else if (gain < kSlightGain) {
    const bool staircase = best.mechanism.ends_with(Family::kStaircase);
    text += Concat(staircase ? " The staircase" : " It", " barely helps here.");
  }
  return text;
}

}  // namespace optnoise::cli
