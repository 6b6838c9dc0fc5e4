#include "optnoise/tools/cli/noise/plan_report.h"

#include <cmath>

namespace optnoise::cli {

Report PlanReport(const NoisePlan& plan) {
  const ErrorDistribution error = plan.error();
  Report report;
  report.Set("mechanism", plan.mechanism).Set("epsilon", plan.epsilon).Set("delta", plan.delta);
  for (const auto& [name, value] : plan.parameters) {
    if (name != "epsilon" && name != "delta") report.Set(name, value);
  }
  report.Set("loss", plan.request.loss.ToString())
      .Set("expected_loss", plan.expected_loss)
      .Set("variance", error.Variance())
      .Set("mean_absolute_error", error.MeanAbsoluteError())
      .Set("error_95", error.ErrorBar(0.95));
  if (error.SharedVariance() > 0) report.Set("shared_variance", error.SharedVariance());
  if (std::isfinite(error.HardBound())) report.Set("error_bound", error.HardBound());
  return report.Set("grid", error.spacing());
}

}  // namespace optnoise::cli
