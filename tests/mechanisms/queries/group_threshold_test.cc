#include "optnoise/mechanisms/statistics/internal/group_threshold.h"

#include <cmath>

#include "optnoise/mechanisms/queries/internal/query_plan.h"
#include "optnoise/mechanisms/scaling/internal/scaled_total.h"
#include "optnoise/tests/mechanisms/queries/tables.h"

namespace optnoise::internal {
namespace {

QuerySpec PeopleInUnknownGroups(int64_t groups) {
  return {.epsilon = 1,
          .delta = Rational(1, 1'000'000),
          .grouped = true,
          .groups_per_person = groups,
          .people = true};
}

TEST(GroupThreshold, CostsNoEpsilonBeyondTheCount) {
  for (const auto& [groups, people, variance] :
       {std::tuple(1, 15, 1.85), {3, 41, 17.9}, {10, 71, 179}, {100, 239, 1785.5}}) {
    const QueryForecast forecast =
        Must(Must(Query::Create(PeopleInUnknownGroups(groups))).Forecast());
    EXPECT_LE(forecast.people_for_even_chance, people) << groups;
    EXPECT_LE(std::pow(forecast.figures[0].standard_deviation, 2), variance) << groups;
  }
}

long double Normal(long double x) { return std::erfc(-x / std::sqrt(2.0L)) / 2; }
long double GaussianDelta(long double mu, long double epsilon) {
  if (mu == 0) return std::max(0.0L, 1 - std::exp(epsilon));
  return Normal(mu / 2 - epsilon / mu) - std::exp(epsilon) * Normal(-mu / 2 - epsilon / mu);
}

// The exact delta of the pair of tables in which a person has j new groups, for every j.
TEST(GroupThreshold, TheExactDeltaOfEveryWorstPairIsWithinTheBudget) {
  for (const int64_t groups : {10, 37, 400}) {
    for (const double share : {1.0, 0.5, 0.02}) {
      QuerySpec spec = PeopleInUnknownGroups(groups);
      if (share < 1) {
        spec.sums = {{"x", 0, 1}};
        spec.rows_per_group = 1;
        spec.selection_share = share;
      }
      const auto plan = Must(QueryPlan::Create(spec));
      if (!plan->threshold) FAIL();
      const GroupThreshold& threshold = *plan->threshold;
      ASSERT_EQ(threshold.noise().plan().mechanism, "gaussian");
      const long double sigma = std::sqrt(threshold.noise().error().Variance() - 1.0 / 12);
      const long double hidden = Normal((threshold.PeopleForChance(0.5) - 1.5) / sigma);
      const long double others =
          share == 1 ? 0 : plan->purse.Share(plan->statistics_share).Left(true).amount;
      long double most = 0;
      for (int64_t fresh = 0; fresh <= groups; ++fresh) {
        const long double mu = std::hypot(others, std::sqrt(groups - fresh) / sigma);
        const long double none = std::pow(hidden, fresh);
        most = std::max({most, 1 - none + none * GaussianDelta(mu, 1 - std::log(none)),
                         GaussianDelta(mu, 1 + std::log(none))});
      }
      EXPECT_LE(most, 1e-6) << groups << ' ' << share;
      EXPECT_GT(most, 0.99e-6) << groups << ' ' << share;
    }
  }
}

// With a large delta the chance can be counted. The tolerance is 6.5 standard deviations.
TEST(GroupThreshold, AGroupOfOnePersonShowsAsRarelyAsStated) {
  constexpr int kGroups = 200'000;
  for (const bool gaussian : {false, true}) {
    const GroupThreshold threshold = Must(GroupThreshold::Create({gaussian, 0.4}, 2, 0.04));
    const auto noisy = Must(threshold.Apply(std::vector<int64_t>(kGroups, 1)));
    const auto shown = std::count_if(noisy.begin(), noisy.end(), [](const auto& figure) {
      return figure && figure->low == 1;  // The interval allows for the luck.
    });
    EXPECT_LT(std::count_if(noisy.begin(), noisy.end(),
                            [](const auto& figure) { return figure.has_value(); }),
              0.02 * kGroups + 410);
    EXPECT_GT(shown, 500);
  }
}

TEST(GroupThreshold, TheScaledThresholdHoldsItsChance) {
  constexpr int kDraws = 100'000;
  for (const bool gaussian : {false, true}) {
    const Allowance allowance = {gaussian, 0.5};
    const ScaledThreshold rule(allowance, 5, 0.1);
    const auto noise = Must(
        IndependentNoise(allowance, 1, 1).AddTo(std::vector<absl::int128>(size_t{2} * kDraws)));
    int passed = 0;
    for (size_t i = 0; i < noise.size(); i += 2) {
      passed += (gaussian ? std::hypot(1, rule.slack_weight) : 1) + noise[i] +
                            rule.slack_weight * noise[i + 1] >
                        rule.threshold
                    ? 1
                    : 0;
    }
    EXPECT_NEAR(passed, 0.02 * kDraws, 290);
  }
}

}  // namespace
}  // namespace optnoise::internal
