#include "optnoise/optimizer/internal/joint_noise.h"

#include "optnoise/lib/support/status.h"
#include "optnoise/optimizer/internal/expected_loss.h"
#include "optnoise/optimizer/internal/gamma.h"

namespace optnoise::internal {
namespace {

// Below this, steps change no loss by a billionth, and the filter would often doubt one of them.
constexpr double kLeastSteppedJointEpsilon = 1e-4;

}  // namespace

std::optional<double> JointGamma(const NoiseProblem& problem, const ContainingBody& body,
                                 double epsilon, Steps steps) {
  if (steps == Steps::kNever || epsilon < kLeastSteppedJointEpsilon ||
      body.body->dimension() > JointStaircaseNoise::kMostSteppedDimension) {
    return std::nullopt;
  }
  if (problem.gamma) return problem.gamma;
  const JointStaircaseNoise smooth(body.body, {body.radius, epsilon});
  if (smooth.StepEffect() < 1e-5)
    return steps == Steps::kAlways ? std::optional(0.5) : std::nullopt;
  // Rounding only moves the best gamma when the noise is as narrow as a whole number.
  const bool rounded = problem.rounded && smooth.Moment(1) * problem.scales.front().scale < 1.5;
  const double unit = !rounded && problem.loss.kind() == Loss::Kind::kPower ? 1 : body.radius;
  const auto loss_at = [&](double gamma) {
    const JointStaircaseNoise noise(body.body, {unit, epsilon, gamma});
    return rounded ? problem.SearchLoss(noise) : RealLoss(noise, problem.loss);
  };
  return SearchGamma(epsilon, loss_at, smooth.StepEffect() < 0.01 ? 1e-2 : 1e-4);
}

absl::StatusOr<NoiseProblem::Share> PureShare(const NoiseProblem& problem) {
  return problem.ShareEpsilon(1, [](double epsilon) { return Guarantee::Dp(epsilon, 0); });
}

absl::StatusOr<FittedNoise> FitJoint(const NoiseProblem& problem,
                                     const std::vector<ContainingBody>& bodies, Steps steps) {
  OPTNOISE_ASSIGN_OR_RETURN(const NoiseProblem::Share share, PureShare(problem));
  // The bodies are compared at the first one's gamma, and another winner then gets its own.
  std::optional<double> gamma = JointGamma(problem, bodies.front(), share.epsilon, steps);
  const auto noise_on = [&](const ContainingBody& each) {
    return std::make_shared<JointStaircaseNoise>(each.body,
                                                 RadiusLaw{each.radius, share.epsilon, gamma});
  };
  const ContainingBody* best = bodies.data();
  double least = kInfinity;
  for (const ContainingBody& each : bodies) {
    if (const double loss = bodies.size() > 1 ? problem.SearchLoss(*noise_on(each)) : 0;
        loss < least) {
      best = &each;
      least = loss;
    }
  }
  if (best != bodies.data()) gamma = JointGamma(problem, *best, share.epsilon, steps);
  FittedNoise fitted = {noise_on(*best), Guarantee::Dp(share.epsilon, 0), share.delta_used,
                        best->parameters, gamma || steps == Steps::kNever ? gamma : problem.gamma};
  if (gamma) fitted.parameters.emplace(fitted.parameters.begin(), "gamma", *gamma);
  fitted.parameters.emplace_back("radius", best->radius);
  return fitted;
}

}  // namespace optnoise::internal
