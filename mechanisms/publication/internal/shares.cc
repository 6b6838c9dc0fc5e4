#include "optnoise/mechanisms/publication/internal/shares.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/publication/parts/internal/bounded_part.h"
#include "optnoise/optimizer/workloads/internal/planner.h"

namespace optnoise::internal {
namespace {

// The part's weighted variance at a mu^2 of 1. A query's measurements share its budget evenly.
double GaussianLoss(const PartRequest& part) {
  if (part.kind == PartRequest::Kind::kQuery)
    return part.weight * static_cast<double>(part.measurements);
  const Workload& workload = part.statistic.workload;
  return part.weight * PlanWorkload(workload, WorkloadNoise::kGaussian, 1).Loss(workload);
}

double PureLoss(const PartRequest& part, double epsilon, double effort) {
  if (part.kind == PartRequest::Kind::kQuery) {
    return part.weight * 2 * std::pow(static_cast<double>(part.measurements) / epsilon, 2);
  }
  const Workload& workload = part.statistic.workload;
  return part.weight *
         PlanWorkload(workload, WorkloadNoise::kGeometric, epsilon, effort).Loss(workload);
}

// Whole numbers over their sum, so that the fractions add up to exactly 1.
std::vector<Rational> Fractions(const std::vector<double>& claims) {
  const double most = *std::max_element(claims.begin(), claims.end());
  std::vector<Rational> fractions;
  fractions.reserve(claims.size());
  for (const double claim : claims) fractions.emplace_back(1 + std::lround(1000 * claim / most));
  const Rational sum = std::accumulate(fractions.begin(), fractions.end(), Rational(0));
  for (Rational& fraction : fractions) fraction /= sum;
  return fractions;
}

double Sum(const std::vector<double>& terms) {
  return std::accumulate(terms.begin(), terms.end(), 0.0);
}

}  // namespace

// Losses of L / epsilon^2 add up to the least with epsilons that go as the cube root of L, and
// losses of L / mu^2 with mu^2 as its square root. The rule with the lower total is taken.
absl::StatusOr<std::vector<Budget>> ShareBudget(const std::vector<PartRequest>& parts,
                                                const Budget& budget) {
  if (parts.size() == 1) return std::vector{budget};
  const auto count = static_cast<int64_t>(parts.size());
  const auto selects = [](const PartRequest& part) { return part.selects_groups; };
  const int64_t selecting = std::count_if(parts.begin(), parts.end(), selects);

  // mu-GDP that keeps (epsilon, delta - aside), composed with (0, aside), keeps (epsilon, delta).
  const Rational aside = selecting == 0 ? 0 : budget.delta / (budget.is_gaussian() ? 1 : 2);
  OPTNOISE_ASSIGN_OR_RETURN(const double mu_squared,
                            MuSquaredWithin(budget - Budget{.delta = aside}));
  const Budget even = budget * Rational(1, count);
  OPTNOISE_ASSIGN_OR_RETURN(const double even_mu_squared, MuSquaredWithin(even));

  std::vector<double> on_mu_squared;
  std::vector<double> on_epsilon;
  for (const PartRequest& part : parts) {
    const double gaussian = mu_squared > 0 ? GaussianLoss(part) : kInfinity;
    on_mu_squared.push_back(std::sqrt(gaussian));
    if (budget.is_gaussian()) continue;
    // At a high epsilon pure noise falls faster than its square, but only its ratios matter here.
    const double epsilon = std::min(even.EpsilonDown(), 1.0);
    double loss = PureLoss(part, epsilon, 0.1 / static_cast<double>(count)) * epsilon * epsilon;
    if (even_mu_squared > 0 && mu_squared > 0) {
      const double own = gaussian / even_mu_squared * std::pow(even.EpsilonDown(), 2);
      // People with many rows are far smaller in L2, and nothing public says whether they have
      // many.
      const bool many_rows =
          part.kind == PartRequest::Kind::kQuery
              ? !part.query.row_is_person
              : part.statistic.many_rows && part.kind == PartRequest::Kind::kScaled;
      loss = many_rows ? std::sqrt(std::min(loss, own) * own) : std::min(loss, own);
    }
    on_epsilon.push_back(std::cbrt(loss));
  }
  const bool gaussian =
      budget.is_gaussian() ||
      (mu_squared > 0 && std::pow(Sum(on_mu_squared), 2) / mu_squared <
                             std::pow(Sum(on_epsilon), 3) / std::pow(budget.EpsilonDown(), 2));

  const std::vector<Rational> fractions = Fractions(gaussian ? on_mu_squared : on_epsilon);
  // A share of a ledger is charged whole, so that no sliver of it is left over.
  const Rational divided = budget.is_gaussian() ? budget.mu_squared : ToRational(mu_squared);
  std::vector<Budget> shares;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (!gaussian) {
      shares.push_back({budget.epsilon * fractions[i], even.delta});
      continue;
    }
    shares.push_back(
        {.delta = selects(parts[i]) ? aside / selecting : 0, .mu_squared = divided * fractions[i]});
  }
  return shares;
}

}  // namespace optnoise::internal
