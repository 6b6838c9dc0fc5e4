#include "optnoise/lib/support/status.h"
#include "optnoise/optimizer/comparison/optimality.h"
#include "optnoise/optimizer/least_epsilon.h"
#include "optnoise/tools/cli/noise/noise_options.h"
#include "optnoise/tools/cli/noise/plan_report.h"
#include "optnoise/tools/cli/options/command.h"

namespace optnoise::cli {
namespace {

struct OptimizeOptions : Options {
  Single<Rational> epsilon = EpsilonOption(this);
  NoiseOptions noise{this, DataRead::kNone};
  Single<double> target_loss{
      this,
      {"--target-loss", "L", "Instead of --epsilon: find the least whose expected loss is L"},
      AsNumber(Rounding::kDown)};
  ReportOptions report{this};
};

absl::StatusOr<NoisePlan> PlanAsAsked(const OptimizeOptions& options) {
  if (options.epsilon.given() == options.target_loss.given()) {
    return Invalid("give either --epsilon, or --target-loss to find the least epsilon");
  }
  OPTNOISE_ASSIGN_OR_RETURN(AskedNoise noise, options.noise.ReadWithoutEpsilon());
  if (options.epsilon) {
    OPTNOISE_ASSIGN_OR_RETURN(noise.request.epsilon, ReadEpsilon(options.epsilon));
    return PlanNoise(noise.family, noise.request, noise.type);
  }
  return PlanLeastEpsilon(noise.family, noise.request, *options.target_loss, noise.type);
}

absl::Status RunOptimize(const OptimizeOptions& options) {
  OPTNOISE_ASSIGN_OR_RETURN(const NoisePlan plan, PlanAsAsked(options));
  const Optimality optimality = OptimalityOf(plan);
  return PrintReport(PlanReport(plan)
                         .Set("proven_optimal", optimality.proven)
                         .Set("optimality", optimality.reason),
                     options.report);
}

}  // namespace

Command OptimizeCommand() {
  return {.name = "optimize",
          .summary = "Find the noise with the least error, or the least epsilon for an error",
          .details = "Reads no data. The error figures are those of one value.",
          .examples = {"optnoise optimize --epsilon 4 --sensitivity 200000 --loss absolute",
                       "optnoise optimize --loss quantile:0.95 --target-loss 0.5"},
          .run = RunOptimize};
}

}  // namespace optnoise::cli
