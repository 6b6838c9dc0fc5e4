#include "optnoise/mechanisms/ledger/internal/rule.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/privacy/accountant.h"
#include "optnoise/lib/privacy/gaussian.h"
#include "optnoise/lib/privacy/parameters.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/optimizer/plan.h"

namespace optnoise::internal {
namespace {

// Gaussian noise grows by about 1.3% at (1, 1e-6) for the quarter of delta that it gives up. A
// tenth would cost it 0.5%, and raise thresholds by 3%.
constexpr int kDeltaOverPartSetAside = 4;
// Enough to lose no accuracy that matters, and few enough to read in a statement.
constexpr int kDigitsOfDerivedAmounts = 7;

// Infinite if no noise can be planned.
double VarianceOfCount(std::string_view family, double epsilon, double delta, int64_t releases) {
  const absl::StatusOr<NoisePlan> plan = PlanNoise(family,
                                                   {.epsilon = epsilon,
                                                    .delta = delta,
                                                    .sensitivity = Sensitivity::OneValue(1),
                                                    .releases = releases},
                                                   ValueType::kInteger);
  return plan.ok() ? plan->error().Variance() : kInfinity;
}

absl::Status Refusal(std::string_view what, const std::string& cost, const std::string& left) {
  return absl::ResourceExhaustedError(
      Concat("the budget refuses this release: it costs ", what, cost, ", and ", left, " is left"));
}

// Exact where that is short, as it is for shares that were typed.
std::string ShareText(const Rational& share, Rounding rounding) {
  constexpr size_t kMostLength = 16;
  const std::string exact = AmountToString(share);
  return exact.size() <= kMostLength
             ? exact
             : AmountToString(RoundAmount(share, kDigitsOfDerivedAmounts, rounding));
}

}  // namespace

Budget ChooseAllowance(const Budget& total, int64_t releases) {
  const DefaultFloatingPoint floating_point;
  const Rational aside = total.delta / kDeltaOverPartSetAside;
  const double epsilon = std::min(total.EpsilonDown(), kMostEpsilon);
  const double delta = ToDouble(total.delta - aside, Rounding::kDown);
  const absl::StatusOr<double> mu = GaussianMuFor(epsilon, delta);
  if (!mu.ok() || releases == 1) return total;

  const Budget share = total * Rational(1, releases);
  const double adding = VarianceOfCount(Family::kBest, std::min(share.EpsilonDown(), kMostEpsilon),
                                        share.DeltaDown(), 1);
  if (adding <= VarianceOfCount(Family::kGaussian, epsilon, delta, releases)) return total;
  const Rational square = ToRational(*mu) * ToRational(*mu);
  return {.delta = aside,
          .mu_squared = RoundAmount(square, kDigitsOfDerivedAmounts, Rounding::kDown)};
}

absl::StatusOr<Budget> CostUnderRule(const Budget& allowance, const Budget& cost,
                                     const std::optional<Guarantee>& guarantee) {
  if (cost.is_gaussian() == allowance.is_gaussian()) return cost;
  if (cost.is_gaussian()) {
    return Invalid("this ledger adds up epsilons, so it cannot be charged a mu squared");
  }
  const Budget converted = cost.AsGaussian();
  if (!guarantee) return converted;
  OPTNOISE_ASSIGN_OR_RETURN(const Accountant accountant, Accountant::Create({*guarantee}));
  const GdpWithDelta cover = accountant.SummedGdp();
  if (!(cover.mu > 0 && std::isfinite(cover.mu))) return converted;
  const Budget own = {.delta = ToRational(cover.delta),
                      .mu_squared = ToRational(cover.mu) * ToRational(cover.mu)};
  // Either amount covers the release.
  const auto share = [&allowance](const Budget& amount) -> Rational {
    return std::max(amount.mu_squared / allowance.mu_squared, amount.delta / allowance.delta);
  };
  return share(own) < share(converted) ? own : converted;
}

absl::Status CheckAffordable(const Budget& allowance, const Budget& used, const Budget& cost) {
  const Budget left = allowance - used;
  if (cost.epsilon > left.epsilon) {
    return Refusal("epsilon ", AmountToString(cost.epsilon), AmountToString(left.epsilon));
  }
  if (cost.mu_squared > left.mu_squared) {
    return Refusal("a share of ", ShareText(cost.mu_squared / allowance.mu_squared, Rounding::kUp),
                   ShareText(left.mu_squared / allowance.mu_squared, Rounding::kDown));
  }
  if (cost.delta > left.delta) {
    return Refusal("delta ", AmountToString(cost.delta), AmountToString(left.delta));
  }
  return absl::OkStatus();
}

absl::StatusOr<Budget> AmountsTo(const Budget& total, const Budget& allowance, const Budget& used) {
  if (!used.is_gaussian()) return used;
  const Rational gaussian_delta = total.delta - allowance.delta;
  Budget spent = {total.epsilon, gaussian_delta + used.delta};
  if (used.mu_squared == allowance.mu_squared) return spent;
  OPTNOISE_ASSIGN_OR_RETURN(
      const Accountant accountant,
      Accountant::Create({Budget{.mu_squared = used.mu_squared}.guarantee()}));
  OPTNOISE_ASSIGN_OR_RETURN(const Bounds epsilon,
                            accountant.Epsilon(ToDouble(gaussian_delta, Rounding::kDown)));
  if (std::isfinite(epsilon.upper)) {
    spent.epsilon = std::min(total.epsilon, RoundAmount(ToRational(epsilon.upper),
                                                        kDigitsOfDerivedAmounts, Rounding::kUp));
  }
  return spent;
}

}  // namespace optnoise::internal
