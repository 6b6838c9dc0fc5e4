#include "optnoise/mechanisms/scaling/internal/purse.h"

#include <algorithm>
#include <cmath>

#include "optnoise/lib/privacy/gaussian.h"
#include "optnoise/lib/support/status.h"

namespace optnoise::internal {

absl::StatusOr<Purse> Purse::Of(const Budget& budget) {
  if (budget.is_gaussian()) return Purse(0, budget.MuDown());
  if (budget.DeltaDown() == 0) return Purse(budget.EpsilonDown(), 0);
  OPTNOISE_ASSIGN_OR_RETURN(const double mu,
                            GaussianMuFor(budget.EpsilonDown(), budget.DeltaDown()));
  return Purse(budget.EpsilonDown(), mu);
}

Purse Purse::Share(double fraction) const {
  return {Left(false).Share(fraction).amount, Left(true).Share(fraction).amount};
}

double Purse::Scale() const {
  const double by_mu = 3 * Left(true).Range();
  if (!allows(true)) return epsilon_;
  return allows(false) ? std::min(epsilon_, by_mu) : by_mu;
}

// No step takes over two thirds of what is left, so the roundings here are far within the last
// factor.
void Purse::Pay(double epsilon, double mu) {
  constexpr double kDown = 1 - 0x1p-44;
  if (allows(false)) epsilon_ = (epsilon_ - epsilon) * kDown;
  if (allows(true)) mu_ = std::sqrt((mu_ - mu) * (mu_ + mu)) * kDown;
}

}  // namespace optnoise::internal
