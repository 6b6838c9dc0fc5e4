#include "optnoise/lib/noise/internal/scalar/truncated.h"

#include <algorithm>

#include "optnoise/lib/support/status.h"
#include "optnoise/optimizer/internal/scalar_noise.h"

namespace optnoise::internal {
namespace {

// Each value of each release can fall in its own strip, so delta is divided as well as epsilon.
struct CutShare {
  static absl::StatusOr<CutShare> Of(const NoiseProblem& problem) {
    if (problem.delta == 0) return Invalid("truncated noise needs a delta above 0");
    OPTNOISE_ASSIGN_OR_RETURN(const int64_t uses, problem.ValuesChanged("truncated"));
    const double delta = problem.EvenShare(problem.delta, uses);
    if (delta == 0) return Invalid("delta is too small to divide among the values and releases");
    return CutShare{uses, problem.EvenShare(problem.epsilon, uses),
                    std::min(delta, TruncatedNoise::kMostDelta)};
  }

  int64_t uses;
  double epsilon;
  double delta;
};

absl::StatusOr<FittedNoise> FitTruncatedStaircase(const NoiseProblem& problem) {
  OPTNOISE_ASSIGN_OR_RETURN(const CutShare share, CutShare::Of(problem));
  return StaircaseFor(problem, share.epsilon, share.delta).Repeated(share.uses, problem.delta);
}

absl::StatusOr<FittedNoise> FitTruncatedLaplace(const NoiseProblem& problem) {
  OPTNOISE_ASSIGN_OR_RETURN(const CutShare share, CutShare::Of(problem));
  return LaplaceFor(share.epsilon, problem.sensitivity.bound(), problem.whole, share.delta)
      .Repeated(share.uses, problem.delta);
}

}  // namespace

const NoiseForm kTruncatedStaircaseForm = {"truncated-staircase", Family::kStaircase,
                                           FitTruncatedStaircase};
const NoiseForm kTruncatedLaplaceForm = {Family::kTruncatedLaplace, Family::kTruncatedLaplace,
                                         FitTruncatedLaplace};

}  // namespace optnoise::internal
