#include "optnoise/lib/noise/internal/scalar/gaussian.h"

#include "optnoise/lib/privacy/gaussian.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/optimizer/internal/families.h"

namespace optnoise::internal {

// One release is exactly (L2 / sigma)-GDP, and k of them are sqrt(k) times that.
absl::StatusOr<Choice> ChooseGaussian(const Problem& problem) {
  if (problem.delta == 0 && problem.mu == 0) return Invalid("Gaussian noise needs a delta above 0");
  OPTNOISE_ASSIGN_OR_RETURN(
      const double total_mu,
      problem.mu > 0 ? problem.mu : GaussianMuFor(problem.epsilon, problem.delta));
  const double mu = DivideDown(total_mu, SqrtUp(static_cast<double>(problem.releases)));
  const double sigma = DivideUp(problem.L2Bound(), mu);
  return Choice{std::make_shared<GaussianNoise>(sigma),
                Guarantee::Gaussian(mu),
                problem.delta,
                {{"scale", sigma}},
                std::nullopt,
                problem.mu};
}

}  // namespace optnoise::internal
