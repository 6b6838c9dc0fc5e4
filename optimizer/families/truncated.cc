#include "optnoise/lib/noise/internal/scalar/truncated.h"

#include <algorithm>

#include "optnoise/lib/support/status.h"
#include "optnoise/optimizer/internal/scalar_noise.h"

namespace optnoise::internal {
namespace {

// Each value of each release can fall in its own strip, so delta is divided as well as epsilon.
struct CutShare {
  static absl::StatusOr<CutShare> Of(const Problem& problem) {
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

}  // namespace

absl::StatusOr<Choice> ChooseTruncatedStaircase(const Problem& problem) {
  OPTNOISE_ASSIGN_OR_RETURN(const CutShare share, CutShare::Of(problem));
  const auto whole =
      std::make_shared<StaircaseNoise>(StaircaseFor(problem, share.epsilon, share.delta));
  return Choice{
      std::make_shared<TruncatedNoise>(whole, share.epsilon, share.delta),
      Guarantee::TruncatedStaircase(share.epsilon, whole->GammaForAccounting(), share.delta)
          .Repeated(share.uses),
      problem.delta, ParametersOf(*whole), whole->gamma()};
}

absl::StatusOr<Choice> ChooseTruncatedLaplace(const Problem& problem) {
  OPTNOISE_ASSIGN_OR_RETURN(const CutShare share, CutShare::Of(problem));
  const Choice whole = LaplaceFor(share.epsilon, problem.sensitivity.bound(), problem.whole);
  // The geometric leaks more than Laplace noise at the same epsilon, so it gets the general bound.
  const Guarantee one_use = problem.whole ? Guarantee::Dp(share.epsilon, share.delta)
                                          : Guarantee::TruncatedLaplace(share.epsilon, share.delta);
  return Choice{std::make_shared<TruncatedNoise>(whole.noise, share.epsilon, share.delta),
                one_use.Repeated(share.uses), problem.delta, whole.parameters};
}

}  // namespace optnoise::internal
