#include <algorithm>
#include <cmath>

#include "optnoise/lib/noise/internal/joint/joint_staircase.h"
#include "optnoise/lib/privacy/calibrate.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/optimizer/internal/forms.h"

namespace optnoise::internal {
namespace {

// Beyond these it is within about 0.5% of Gaussian noise, whose values are independent.
constexpr int64_t kMostL2KNormDimension = 1024;
constexpr int64_t kMostL2KNormReleases = 1000;

// The strength at which it is about as private as Gaussian noise of its variance.
double GaussianLikeStrength(const NoiseProblem& problem) {
  const absl::StatusOr<double> mu = problem.MuOfOneRelease();
  return mu.value_or(0) * std::sqrt(static_cast<double>(problem.dimension.value_or(0) + 1));
}

// K-norm noise on the L2 ball, with the greatest epsilon that its own curve allows for the delta.
absl::StatusOr<FittedNoise> FitL2KNorm(const NoiseProblem& problem) {
  if (problem.delta == 0) return Invalid("it needs a delta above 0");
  const int64_t dimension = problem.dimension.value_or(0);
  if (dimension < 2 || dimension > kMostL2KNormDimension ||
      problem.releases > kMostL2KNormReleases) {
    return Invalid("it needs a dimension from 2 to ", kMostL2KNormDimension, ", and at most ",
                   kMostL2KNormReleases, " releases");
  }
  const auto one_release = [&](double epsilon) {
    return Guarantee::L2KNorm(std::min(epsilon, Guarantee::kMostStrength), dimension);
  };
  const double even = problem.EvenShare(problem.epsilon, 1);
  OPTNOISE_ASSIGN_OR_RETURN(
      double epsilon,
      Calibrate([&](double each) { return one_release(each).Repeated(problem.releases); },
                PrivacyTarget::Dp(problem.epsilon, problem.delta), even,
                Accountant::kDefaultTolerance,
                std::max(1.05 * even, GaussianLikeStrength(problem))));
  epsilon = std::min(epsilon, Guarantee::kMostStrength);
  const double radius = problem.L2Bound();
  return FittedNoise{
      std::make_shared<JointStaircaseNoise>(MakeL2Ball(dimension), RadiusLaw{radius, epsilon}),
      one_release(epsilon),
      epsilon > even ? problem.delta : 0,
      {{"norm", 2}, {"radius", radius}, {"scale", radius / epsilon}}};
}

// It has been seen to gain at most a half on the better of its pure self and Gaussian noise.
bool L2KNormIsFarBehind(const NoiseProblem& problem, const Leaders& leaders) {
  const double strength =
      std::max(problem.EvenShare(problem.epsilon, 1), GaussianLikeStrength(problem));
  const double variance = static_cast<double>(problem.dimension.value_or(0) + 1) *
                          std::pow(problem.L2Bound() / strength, 2);
  return leaders.overall.noise->Moment(2) < 0.4 * variance;
}

}  // namespace

const NoiseForm kL2KNormForm = {"l2-k-norm", "l2-k-norm", FitL2KNorm, L2KNormIsFarBehind};

}  // namespace optnoise::internal
