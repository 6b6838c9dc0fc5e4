#include "optnoise/lib/noise/internal/scalar/truncated.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/optimizer/internal/expected_loss.h"
#include "optnoise/optimizer/internal/gamma.h"
#include "optnoise/optimizer/internal/scalar_noise.h"

namespace optnoise::internal {

StaircaseNoise StaircaseFor(const Problem& problem, double epsilon, double delta) {
  const auto loss_of = [&](const StaircaseNoise& noise, bool whole) {
    if (delta == 0) return ExpectedLoss(noise, problem.loss, whole);
    const TruncatedNoise cut(std::make_shared<StaircaseNoise>(noise), epsilon, delta);
    return ExpectedLoss(cut, problem.loss, whole);
  };
  const double step = problem.sensitivity.bound();
  std::optional<double> gamma = problem.gamma;
  // A cut drops the same mass for every gamma, so it does not move the best edge for a tail.
  if (!gamma && (delta == 0 || problem.loss.kind() == Loss::Kind::kExceeds)) {
    gamma = ClosedFormGamma(epsilon, step, problem.loss);
    // At a high epsilon, what rounding carries over the threshold outweighs all the outer steps.
    if (problem.loss.kind() == Loss::Kind::kExceeds && !problem.whole) {
      const double threshold = problem.loss.parameter();
      const double margin =
          threshold - ThresholdBeforeRounding(StaircaseNoise(epsilon, step, *gamma), threshold);
      gamma = ClosedFormGamma(epsilon, step, Loss::Exceeds(threshold - 1.001 * margin));
    }
  }
  if (!gamma && problem.whole && step == 1) gamma = 0.5;
  if (!gamma) {
    // A power loss has the same best gamma at every scale, and at scale 1 it cannot underflow.
    const double unit = problem.loss.kind() == Loss::Kind::kPower ? 1 : step;
    gamma = SearchGamma(
        epsilon,
        [&](double trial) {
          return loss_of({epsilon, unit, trial}, false);
        },
        1e-9);
  }
  // From 2^52 on, doubles have no half-integers.
  if (!problem.whole || step >= 0x1p52) return {epsilon, step, *gamma};
  const auto at_width = [&](double width) {
    return loss_of(StaircaseNoise::Discrete(epsilon, step, width), true);
  };
  return StaircaseNoise::Discrete(
      epsilon, step,
      problem.gamma ? NearestWidth(step, *gamma) : SearchWidth(step, *gamma, at_width));
}

std::vector<std::pair<std::string, double>> ParametersOf(const StaircaseNoise& staircase) {
  if (!staircase.flat_around_integers()) return {{"gamma", staircase.gamma()}};
  return {{"gamma", staircase.gamma()}, {"width", staircase.width()}};
}

absl::StatusOr<Choice> ChooseStaircase(const Problem& problem) {
  OPTNOISE_ASSIGN_OR_RETURN(const int64_t uses, problem.ValuesChanged("staircase"));
  const auto one_use = [&](double epsilon) {
    return Guarantee::Staircase(epsilon, StaircaseFor(problem, epsilon, 0).GammaForAccounting());
  };
  OPTNOISE_ASSIGN_OR_RETURN(const Problem::Share share, problem.ShareEpsilon(uses, one_use));
  const StaircaseNoise noise = StaircaseFor(problem, share.epsilon, 0);
  return Choice{std::make_shared<StaircaseNoise>(noise),
                Guarantee::Staircase(share.epsilon, noise.GammaForAccounting()).Repeated(uses),
                share.delta_used, ParametersOf(noise), noise.gamma()};
}

}  // namespace optnoise::internal
