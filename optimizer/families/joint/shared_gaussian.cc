#include <algorithm>
#include <cmath>

#include "optnoise/lib/noise/internal/joint/shared.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/optimizer/internal/forms.h"

namespace optnoise::internal {
namespace {

// Adding a person raises k of d values by at most s. For any c from 0 to 1/2, moving the shared
// draw by c s leaves each of those within (1 - c) s and the others at c s: an L2 norm of at most
// R s, where R^2 = k (1 - c)^2 + (d - k) c^2. The own and shared draws are independent Gaussians,
// so together they are mu-GDP for mu^2 = (R s / own)^2 + (c s / shared)^2, and their sum is too.
//
// The least total variance is ((R + c) s / mu)^2, divided as R to c. At k = d this is Lebeda's
// mechanism.
absl::StatusOr<FittedNoise> FitSharedGaussian(const NoiseProblem& problem) {
  OPTNOISE_ASSIGN_OR_RETURN(const int64_t raised,
                            problem.ValuesRaised(JointStaircaseNoise::kMostDimension));
  OPTNOISE_ASSIGN_OR_RETURN(const double mu, problem.MuOfOneRelease());
  const auto k = static_cast<double>(raised);
  const auto d = static_cast<double>(*problem.dimension);
  const Interval c = std::min(0.5, (k - std::sqrt(k * (d - k) / (d - 1))) / d);  // R + c is least.
  const Interval rest = Sqrt(k * (1 - c) * (1 - c) + (d - k) * c * c);
  const auto sigma = [&](const Interval& part) {
    return (Sqrt(part * (rest + c)) * problem.sensitivity.bound() / mu).Upper();
  };
  const double own = sigma(rest);
  const double shared = sigma(c);
  return FittedNoise{std::make_shared<SharedGaussianNoise>(own, shared, *problem.dimension),
                     Guarantee::Gaussian(mu),
                     problem.delta,
                     {{"scale", own}, {"shared_scale", shared}},
                     std::nullopt,
                     problem.mu};
}

}  // namespace

const NoiseForm kSharedGaussianForm = {"shared-gaussian", Family::kGaussian, FitSharedGaussian};

}  // namespace optnoise::internal
