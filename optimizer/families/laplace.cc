#include "optnoise/lib/support/status.h"
#include "optnoise/optimizer/internal/scalar_noise.h"

namespace optnoise::internal {

namespace {

// The log density changes by at most the L1 distance over the scale. Moving several values is no
// easier to detect than moving one by their total, so one value's guarantee covers a norm.
absl::StatusOr<FittedNoise> FitLaplace(const NoiseProblem& problem) {
  const bool by_value = problem.sensitivity.kind() == Sensitivity::Kind::kValues;
  const int64_t uses = by_value ? problem.sensitivity.count() : 1;
  OPTNOISE_ASSIGN_OR_RETURN(const double step,
                            by_value ? problem.sensitivity.bound() : problem.L1Bound());
  const auto one_use = [&](double epsilon) {
    return LaplaceFor(epsilon, step, problem.whole).guarantee;
  };
  OPTNOISE_ASSIGN_OR_RETURN(const NoiseProblem::Share share, problem.ShareEpsilon(uses, one_use));
  return LaplaceFor(share.epsilon, step, problem.whole).Repeated(uses, share.delta_used);
}

}  // namespace

const NoiseForm kLaplaceForm = {Family::kLaplace, Family::kLaplace, FitLaplace};

}  // namespace optnoise::internal
