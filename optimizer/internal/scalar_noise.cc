#include "optnoise/optimizer/internal/scalar_noise.h"

#include <memory>
#include <optional>
#include <utility>

#include "optnoise/lib/noise/internal/scalar/laplace.h"
#include "optnoise/lib/noise/internal/scalar/staircase.h"
#include "optnoise/lib/noise/internal/scalar/truncated.h"
#include "optnoise/optimizer/internal/expected_loss.h"
#include "optnoise/optimizer/internal/gamma.h"

namespace optnoise::internal {
namespace {

// Below this, steps change no loss by a billionth, and the filter could seldom tell which it is on.
constexpr double kLeastSteppedEpsilon = 1e-9;

template <class Whole>
std::shared_ptr<const Noise> CutFor(const Whole& noise, double epsilon, double delta) {
  auto whole = std::make_shared<Whole>(noise);
  if (delta == 0) return whole;
  return std::make_shared<TruncatedNoise>(std::move(whole), epsilon, delta);
}

// For values that are not rounded to whole numbers.
double RealGamma(const NoiseProblem& problem, double epsilon, double delta) {
  const double step = problem.sensitivity.bound();
  const bool exceeds = problem.loss.kind() == Loss::Kind::kExceeds;
  // A cut drops the same mass for every gamma, so it does not move the best edge for a tail.
  const std::optional<double> gamma =
      delta == 0 || exceeds ? ClosedFormGamma(epsilon, step, problem.loss) : std::nullopt;
  if (gamma && exceeds && !problem.whole) {
    // At a high epsilon, what rounding carries over the threshold outweighs all the outer steps.
    const double threshold = problem.loss.parameter();
    const double margin =
        threshold - ThresholdBeforeRounding(StaircaseNoise(epsilon, step, *gamma), threshold);
    return ClosedFormGamma(epsilon, step, Loss::Exceeds(threshold - 1.001 * margin))
        .value_or(*gamma);
  }
  if (gamma) return *gamma;
  if (problem.whole && step == 1) return 0.5;
  // A power loss has the same best gamma at every scale, and at scale 1 it cannot underflow.
  const double unit = problem.loss.kind() == Loss::Kind::kPower ? 1 : step;
  const auto loss_at = [&](double trial) {
    return RealLoss(*CutFor(StaircaseNoise(epsilon, unit, trial), epsilon, delta), problem.loss);
  };
  return SearchGamma(epsilon, loss_at, 1e-9);
}

StaircaseNoise BestStaircase(const NoiseProblem& problem, double epsilon, double delta) {
  const double step = problem.sensitivity.bound();
  const double gamma = problem.gamma ? *problem.gamma : RealGamma(problem, epsilon, delta);
  const auto loss_of = [&](const StaircaseNoise& noise) {
    return problem.SearchLoss(*CutFor(noise, epsilon, delta));
  };
  // From 2^52 on, doubles have no half-integers.
  if (problem.whole && step < 0x1p52) {
    const auto at_width = [&](double width) {
      return loss_of(StaircaseNoise::Discrete(epsilon, step, width));
    };
    return StaircaseNoise::Discrete(
        epsilon, step,
        problem.gamma ? NearestWidth(step, gamma) : SearchWidth(step, gamma, at_width));
  }
  if (problem.gamma || !problem.rounded) return {epsilon, step, gamma};
  std::vector<double> steps;
  for (const ScaleShare& each : problem.searched_scales) steps.push_back(step * each.scale);
  const auto at_gamma = [&](double trial) { return loss_of({epsilon, step, trial}); };
  return {epsilon, step, SearchRoundedGamma(epsilon, gamma, steps, at_gamma)};
}

}  // namespace

// Past 2^21 the sampler's grid is coarser than 1, and the two differ by less than 1e-13 in
// variance.
FittedNoise LaplaceFor(double epsilon, double step, bool whole, double delta) {
  const double scale = DivideUp(step, epsilon);
  if (whole && Grid::ForIntegers(scale).exponent == 0) {
    // The geometric leaks more than Laplace noise at the same epsilon, so its cut gets the general
    // bound.
    return {CutFor(StaircaseNoise::Geometric(DivideDown(epsilon, step)), epsilon, delta),
            delta == 0 ? Guarantee::Geometric(epsilon, step) : Guarantee::Dp(epsilon, delta),
            delta,
            {{"scale", scale}}};
  }
  return {CutFor(LaplaceNoise(scale), epsilon, delta),
          Guarantee::TruncatedLaplace(epsilon, delta),
          delta,
          {{"scale", scale}}};
}

FittedNoise StaircaseFor(const NoiseProblem& problem, double epsilon, double delta) {
  if (epsilon < kLeastSteppedEpsilon) {
    FittedNoise smooth = LaplaceFor(epsilon, problem.sensitivity.bound(), problem.whole, delta);
    smooth.gamma = problem.gamma;
    return smooth;
  }
  const StaircaseNoise noise = BestStaircase(problem, epsilon, delta);
  const double accounted = noise.GammaForAccounting();
  FittedNoise fitted = {CutFor(noise, epsilon, delta),
                        delta == 0 ? Guarantee::Staircase(epsilon, accounted)
                                   : Guarantee::TruncatedStaircase(epsilon, accounted, delta),
                        delta,
                        {{"gamma", noise.gamma()}},
                        noise.gamma()};
  if (noise.flat_around_integers()) fitted.parameters.emplace_back("width", noise.width());
  return fitted;
}

}  // namespace optnoise::internal
