#include "optnoise/optimizer/comparison/comparison.h"

#include <gmock/gmock.h>

#include <cmath>

#include "optnoise/lib/information/funnel.h"
#include "optnoise/lib/support/interruption.h"
#include "optnoise/optimizer/comparison/optimality.h"
#include "optnoise/optimizer/least_epsilon.h"
#include "optnoise/tests/support/status.h"

namespace optnoise {
namespace {

using testing::HasSubstr;
using testing::Not;

Request OneValueAt(double epsilon, double bound = 1) {
  return {.epsilon = epsilon, .sensitivity = Sensitivity::OneValue(bound)};
}

// The power of the test "output > cut" between 0 and 1, from the noise's own distribution.
double PowerOfACut(const NoisePlan& plan, double false_alarm) {
  const ErrorDistribution error = plan.error();
  return 1 - error.Cdf(error.Quantile(1 - false_alarm) - 1);
}

TEST(Comparison, SaysWhatTheStaircaseGivesAnAttacker) {
  const std::string advice = Must(Compare({OneValueAt(4)}, {4})).front().recommendation;
  EXPECT_THAT(advice, HasSubstr("at 2% false alarms, an attacker detects a person 96% of the time "
                                "under staircase noise, and 77% under Laplace"));
  EXPECT_THAT(advice, HasSubstr("integer noise: its variance is 0.038"));
}

TEST(Comparison, PointsToIntegerNoiseOnlyWhereItHelps) {
  for (const double bound : {0.5, 200'000.0}) {
    EXPECT_THAT(Must(Compare({OneValueAt(4, bound)}, {4})).front().recommendation,
                Not(HasSubstr("integer noise")));
  }
}

TEST(Comparison, HoldsEachFamilyToLaplacesPower) {
  for (const double false_alarm : {0.02, 0.2}) {
    const Comparison comparison =
        Must(Compare({.request = OneValueAt(4), .false_alarm = false_alarm, .equal_power = true},
                     {4}))
            .front();
    const double laplace = 1 - std::exp(-4) / (4 * false_alarm);
    ASSERT_GE(comparison.plans.size(), 2);
    for (size_t i = 0; i < comparison.plans.size(); ++i) {
      EXPECT_NEAR(comparison.attacker_powers[i], laplace, 1e-3);
      EXPECT_NEAR(PowerOfACut(comparison.plans[i], false_alarm), laplace, 1e-3);
    }
    EXPECT_LT(comparison.Find(Family::kStaircase)->epsilon, 4);
  }
  EXPECT_FALSE(Compare({.request = OneValueAt(4), .false_alarm = 1}, {4}).ok());
  EXPECT_FALSE(Compare({.request = OneValueAt(4), .equal_power = true}, {100}).ok());
}

TEST(Optimality, IsClaimedOnlyWithinTheTheorem) {
  const auto proven = [](const Request& request, std::string_view family = Family::kBest,
                         ValueType type = ValueType::kReal) {
    return OptimalityOf(Must(PlanNoise(family, request, type))).proven;
  };
  const Sensitivity one = Sensitivity::OneValue(1);
  EXPECT_TRUE(proven(OneValueAt(4)));
  EXPECT_TRUE(proven({.epsilon = 4, .sensitivity = one, .dimension = 10}));
  EXPECT_TRUE(proven(OneValueAt(4), Family::kBest, ValueType::kInteger));
  EXPECT_TRUE(proven(OneValueAt(4, 7), Family::kBest, ValueType::kInteger));
  EXPECT_FALSE(proven(OneValueAt(4), Family::kLaplace));
  EXPECT_FALSE(proven(OneValueAt(4, 7), Family::kLaplace, ValueType::kInteger));
  EXPECT_FALSE(proven({.epsilon = 4, .delta = 0.01, .sensitivity = one}, Family::kStaircase));
  EXPECT_FALSE(proven({.epsilon = 4, .sensitivity = one, .releases = 2}));
  EXPECT_FALSE(proven({.epsilon = 4, .sensitivity = one, .gamma = 0.5}));
  EXPECT_FALSE(proven({.epsilon = 4, .sensitivity = Sensitivity::Values(2, 1)}));
}

// Wherever the request to stop falls, no search passes off what it has so far as its answer.
TEST(Interruption, CancelsEachSearchAtAnyStep) {
  FunnelTable table;
  for (int32_t cell = 0; cell < 16; ++cell) {
    ASSERT_TRUE(table.Add(cell % 2, cell / 4, cell / 2 % 2, 1 + cell * cell % 7).ok());
  }
  const double bits = Must(SolveFunnel(table, 0)).data_useful_bits * 0.99;
  const std::vector<std::function<absl::Status()>> searches = {
      [] {
        return Compare({OneValueAt(1)}, {1, 2}).status();
      },
      [] { return Compare({.request = OneValueAt(1), .equal_power = true}, {1}).status(); },
      [] { return PlanLeastEpsilon(Family::kBest, OneValueAt(1), 0.5).status(); },
      [&] { return SolveFunnel(table, bits).status(); }};
  for (const auto& search : searches) {
    for (int stop_at = 1;; stop_at += 1 + stop_at / 3) {
      int asked = 0;
      const Interruption stop([&] { return ++asked == stop_at; });
      const absl::Status status = search();
      if (asked < stop_at) {
        EXPECT_TRUE(status.ok()) << status;
        EXPECT_GT(asked, 0);
        break;
      }
      EXPECT_TRUE(absl::IsCancelled(status)) << stop_at << ": " << status;
    }
  }
  EXPECT_TRUE(CheckInterruption().ok());
}

}  // namespace
}  // namespace optnoise
