#include "optnoise/optimizer/comparison/internal/side_by_side.h"

#include "optnoise/lib/support/interruption.h"
#include "optnoise/lib/support/status.h"

namespace optnoise::internal {

absl::StatusOr<Comparison> PlanSideBySide(const ComparisonRequest& asked, double epsilon) {
  Request request = asked.request;
  request.epsilon = epsilon;
  std::vector<Candidate> candidates;
  if (asked.family == Family::kBest) {
    OPTNOISE_ASSIGN_OR_RETURN(candidates, CompareNoise(request, asked.type));
  } else {
    OPTNOISE_ASSIGN_OR_RETURN(NoisePlan plan, PlanNoise(asked.family, request, asked.type));
    if (asked.family != Family::kLaplace) {
      request.gamma.reset();
      candidates.push_back(
          {std::string(Family::kLaplace), PlanNoise(Family::kLaplace, request, asked.type)});
    }
    const bool best = candidates.empty() || !candidates[0].plan.ok() ||
                      plan.expected_loss < candidates[0].plan->expected_loss;
    candidates.push_back({plan.mechanism, plan, best});
  }
  OPTNOISE_RETURN_IF_ERROR(CheckInterruption());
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

}  // namespace optnoise::internal
