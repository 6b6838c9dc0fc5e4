#include "optnoise/lib/support/status.h"
#include "optnoise/optimizer/least_epsilon.h"
#include "optnoise/tools/cli/noise/noise_options.h"
#include "optnoise/tools/cli/noise/plan_report.h"

namespace optnoise::cli {
namespace {

absl::StatusOr<NoisePlan> PlanAsAsked(const Arguments& arguments) {
  if (arguments.Has("--epsilon") == arguments.Has("--target-loss")) {
    return Invalid("give either --epsilon, or --target-loss to find the least epsilon");
  }
  OPTNOISE_ASSIGN_OR_RETURN(NoiseChoice noise,
                            ReadNoiseChoiceWithoutEpsilon(arguments, Data::kNone));
  if (arguments.Has("--epsilon")) {
    OPTNOISE_ASSIGN_OR_RETURN(noise.request.epsilon, arguments.Epsilon());
    return PlanNoise(noise.family, noise.request, noise.type);
  }
  OPTNOISE_ASSIGN_OR_RETURN(const double target,
                            arguments.Number("--target-loss", Rounding::kDown));
  return PlanLeastEpsilon(noise.family, noise.request, target, noise.type);
}

absl::Status RunOptimize(const Arguments& arguments) {
  OPTNOISE_ASSIGN_OR_RETURN(const NoisePlan plan, PlanAsAsked(arguments));
  return PrintReport(PlanReport(plan), arguments);
}

}  // namespace

Command OptimizeCommand() {
  return {.name = "optimize",
          .summary = "Find the noise with the least error, or the least epsilon for an error",
          .details = "Reads no data. The error figures are those of one value.",
          .examples = {"optnoise optimize --epsilon 4 --sensitivity 200000 --loss absolute",
                       "optnoise optimize --loss quantile:0.95 --target-loss 0.5"},
          .options = Join({NoiseOptions(Data::kNone),
                           {{"--target-loss", "L",
                             "Instead of --epsilon: find the least whose expected loss is L"}},
                           ReportOptions()}),
          .run = RunOptimize};
}

}  // namespace optnoise::cli
