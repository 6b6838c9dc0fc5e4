#include "optnoise/lib/noise/internal/scalar/gaussian.h"

#include "optnoise/lib/support/status.h"
#include "optnoise/optimizer/internal/forms.h"

namespace optnoise::internal {

namespace {

// One release is exactly (L2 / sigma)-GDP.
absl::StatusOr<FittedNoise> FitGaussian(const NoiseProblem& problem) {
  OPTNOISE_ASSIGN_OR_RETURN(const double mu, problem.MuOfOneRelease());
  const double sigma = DivideUp(problem.L2Bound(), mu);
  return FittedNoise{std::make_shared<GaussianNoise>(sigma),
                     Guarantee::Gaussian(mu),
                     problem.delta,
                     {{"scale", sigma}},
                     std::nullopt,
                     problem.mu};
}

}  // namespace

const NoiseForm kGaussianForm = {Family::kGaussian, Family::kGaussian, FitGaussian};

}  // namespace optnoise::internal
