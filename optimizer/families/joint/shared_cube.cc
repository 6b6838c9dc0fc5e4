#include <cmath>

#include "optnoise/lib/noise/internal/joint/shared.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/optimizer/internal/joint_noise.h"
#include "optnoise/optimizer/internal/minimize.h"

namespace optnoise::internal {
namespace {

// Adding a person moves the values by a point of [0, s]^d. Moving the shared draw by one unit of
// s / 2 costs its epsilon, and leaves a point of [-s / 2, s / 2]^d, which costs the cube's. The two
// draws are independent, so the density of their sum changes by at most the sum of those epsilons.
// Removing a person is the opposite change, and both draws are symmetric.
absl::StatusOr<FittedNoise> FitSharedCube(const NoiseProblem& problem) {
  OPTNOISE_RETURN_IF_ERROR(problem.ValuesRaised(JointStaircaseNoise::kMostDimension).status());
  OPTNOISE_ASSIGN_OR_RETURN(const NoiseProblem::Share share, PureShare(problem));
  const int64_t dimension = *problem.dimension;
  const ContainingBody cube = {MakeCube(dimension), problem.sensitivity.bound() / 2};
  const auto own_law = [&](const NoiseProblem& aim, double shared_epsilon) {
    const double epsilon = std::nextafter(share.epsilon - shared_epsilon, 0.0);
    return RadiusLaw{cube.radius, epsilon, JointGamma(aim, cube, epsilon, Steps::kIfTheyHelp)};
  };

  // Epsilon is divided for the least variance, since other figures of the sum are slow to work out.
  // Without steps, each part's share goes with the cube root of its variance at epsilon 1.
  NoiseProblem least_variance = problem;
  least_variance.loss = Loss::Squared();
  least_variance.rounded = false;
  const auto variance = [&](absl::Span<const double> log_share) {
    const double epsilon = share.epsilon * std::exp(log_share[0]);
    return SharedCubeNoise(own_law(least_variance, epsilon), epsilon, dimension).Moment(2);
  };
  const auto size = static_cast<double>(dimension);
  const double usual = -std::log1p(std::cbrt((size + 1) * (size + 2) / 6));
  const double shared_epsilon =
      share.epsilon * std::exp(Minimize(variance, {{usual - 4, usual, -0.2}}, 1e-3, 40)[0]);

  const RadiusLaw law = own_law(problem, shared_epsilon);
  FittedNoise fitted = {std::make_shared<SharedCubeNoise>(law, shared_epsilon, dimension),
                        Guarantee::Dp(share.epsilon, 0),
                        share.delta_used,
                        {{"radius", cube.radius}, {"shared_epsilon", shared_epsilon}},
                        law.gamma ? law.gamma : problem.gamma};
  if (law.gamma) fitted.parameters.emplace(fitted.parameters.begin(), "gamma", *law.gamma);
  return fitted;
}

}  // namespace

const NoiseForm kSharedCubeForm = {"shared-cube", Family::kStaircase, FitSharedCube};

}  // namespace optnoise::internal
