#include <map>

#include "optnoise/lib/support/status.h"
#include "optnoise/optimizer/internal/scalar_noise.h"

namespace optnoise::internal {
namespace {

// What releases cost together depends on gamma, and a loss need not answer alike twice. So each
// epsilon is fitted once, and the staircase that is released is the one that was certified.
absl::StatusOr<FittedNoise> FitStaircase(const NoiseProblem& problem) {
  OPTNOISE_ASSIGN_OR_RETURN(const int64_t uses, problem.ValuesChanged("staircase"));
  std::map<double, FittedNoise> by_epsilon;
  const auto at = [&](double epsilon) -> const FittedNoise& {
    if (!by_epsilon.contains(epsilon)) by_epsilon.emplace(epsilon, StaircaseFor(problem, epsilon));
    return by_epsilon.at(epsilon);
  };
  OPTNOISE_ASSIGN_OR_RETURN(
      const NoiseProblem::Share share,
      problem.ShareEpsilon(uses, [&](double epsilon) { return at(epsilon).guarantee; }));
  return at(share.epsilon).Repeated(uses, share.delta_used);
}

}  // namespace

const NoiseForm kStaircaseForm = {Family::kStaircase, Family::kStaircase, FitStaircase};

}  // namespace optnoise::internal
