#include "optnoise/lib/noise/internal/scalar/laplace.h"

#include <cmath>

#include "optnoise/lib/support/status.h"
#include "optnoise/optimizer/internal/scalar_noise.h"

namespace optnoise::internal {

// Past 2^21 the sampler's grid is coarser than 1, and the two differ by less than 1e-13 in
// variance.
Choice LaplaceFor(double epsilon, double step, bool whole) {
  const double scale = DivideUp(step, epsilon);
  if (whole && Grid::ForIntegers(scale).exponent == 0) {
    return {std::make_shared<StaircaseNoise>(StaircaseNoise::Geometric(DivideDown(epsilon, step))),
            Guarantee::Geometric(epsilon, step),
            0,
            {{"scale", scale}}};
  }
  return {
      std::make_shared<LaplaceNoise>(scale), Guarantee::Laplace(epsilon), 0, {{"scale", scale}}};
}

// The log density changes by at most the L1 distance over the scale. Moving several values is no
// easier to detect than moving one by their total, so one value's guarantee covers a norm.
absl::StatusOr<Choice> ChooseLaplace(const Problem& problem) {
  const bool by_value = problem.sensitivity.shape() == Sensitivity::Shape::kValues;
  const int64_t uses = by_value ? problem.sensitivity.count() : 1;
  OPTNOISE_ASSIGN_OR_RETURN(double step,
                            by_value ? problem.sensitivity.bound() : problem.L1Bound());
  if (problem.whole) step = std::floor(step);
  const auto one_use = [&](double epsilon) {
    return LaplaceFor(epsilon, step, problem.whole).guarantee;
  };
  OPTNOISE_ASSIGN_OR_RETURN(const Problem::Share share, problem.ShareEpsilon(uses, one_use));
  Choice choice = LaplaceFor(share.epsilon, step, problem.whole);
  choice.guarantee = choice.guarantee.Repeated(uses);
  choice.delta_used = share.delta_used;
  return choice;
}

}  // namespace optnoise::internal
