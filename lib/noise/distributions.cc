#include "optnoise/lib/noise/distributions.h"

#include <memory>

#include "optnoise/lib/noise/internal/scalar/gaussian.h"
#include "optnoise/lib/noise/internal/scalar/laplace.h"
#include "optnoise/lib/noise/internal/scalar/staircase.h"

namespace optnoise::internal {

ErrorDistribution LaplaceError(double scale) {
  return {std::make_shared<LaplaceNoise>(scale), /*integer=*/false};
}

ErrorDistribution GaussianError(double sigma) {
  return {std::make_shared<GaussianNoise>(sigma), /*integer=*/false};
}

ErrorDistribution StaircaseError(double epsilon, double step, double gamma) {
  return {std::make_shared<StaircaseNoise>(epsilon, step, gamma), /*integer=*/false};
}

}  // namespace optnoise::internal
