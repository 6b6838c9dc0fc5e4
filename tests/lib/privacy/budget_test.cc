#include "optnoise/lib/privacy/budget.h"

#include <cmath>
#include <numbers>

#include "optnoise/lib/privacy/accountant.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/tests/support/status.h"

namespace optnoise {
namespace {

TEST(Budget, AMechanismGetsNoMoreThanIsCharged) {
  const Budget tenth = Must(Budget::Parse("0.1", "0.1"));
  EXPECT_EQ(tenth.EpsilonDown(), std::nextafter(0.1, 0.0));
  EXPECT_EQ(tenth.DeltaDown(), std::nextafter(0.1, 0.0));
  EXPECT_EQ(Budget{.mu_squared = Rational(1, 100)}.MuDown(), std::nextafter(0.1, 0.0));
  EXPECT_TRUE(FailsWith(Budget::Parse("nan"), "epsilon"));
  EXPECT_TRUE(FailsWith(Budget{1, 0, 1}.Check(), "not both"));
  EXPECT_TRUE(FailsWith(Budget{1, 0, -1}.Check(), "mu squared"));
}

TEST(Budget, TheGaussianCurvePassesThroughTheCornerOfAPureOne) {
  for (const double epsilon : {1e-6, 0.02, 1.0, 30.0, 500.0}) {
    const Budget gaussian = Budget{ToRational(epsilon)}.AsGaussian();
    const double both_errors = std::erfc(gaussian.MuDown() / 2 / std::numbers::sqrt2) / 2;
    EXPECT_NEAR(both_errors * (1 + std::exp(epsilon)), 1, 1e-12) << epsilon;
    EXPECT_GE(gaussian.PureEpsilonDown(), epsilon);
  }
}

TEST(Budget, PureNoiseMadeForAGaussianAmountCostsNoMore) {
  for (int parts = 1; parts < 5000; parts = 3 * parts + 1) {
    const Budget share = {.mu_squared = Rational(7, parts)};
    const Rational cost = Budget{ToRational(share.PureEpsilonDown())}.AsGaussian().mu_squared;
    EXPECT_LE(cost, share.mu_squared);
    EXPECT_NEAR(ToDouble(cost / share.mu_squared, Rounding::kNearest), 1, 1e-14);
  }
}

TEST(Budget, ItsGuaranteeHoldsBothParts) {
  const Budget budget = {.delta = Rational(1, 100), .mu_squared = 4};
  // At epsilon 0, delta is the total variation, which is erf(mu / sqrt(8)) for Gaussian noise.
  const double expected = 0.01 + 0.99 * std::erf(1 / std::numbers::sqrt2);
  EXPECT_NEAR(Must(Must(Accountant::Create({budget.guarantee()})).Delta(0)).upper, expected, 1e-3);
}

TEST(Budget, AmountsRoundToTheStatedSide) {
  EXPECT_EQ(RoundAmount(Rational(2, 3), 2, Rounding::kDown), Rational(66, 100));
  EXPECT_EQ(RoundAmount(Rational(9991, 10), 3, Rounding::kUp), 1000);
  EXPECT_EQ(RoundAmount(Rational(1, 1000), 1, Rounding::kUp), Rational(1, 1000));
}

TEST(Budget, EqualPartsOfADoubleAddUpToIt) {
  for (const double total : {1.0, 0.3, 2.0 / 3, 17.5, 1e-6, 2.5e-11}) {
    for (int parts = 1; parts <= 150; ++parts) {
      const Rational part = AmountFromDouble(total / parts);
      ASSERT_EQ(part * parts, AmountFromDouble(total)) << total << " / " << parts;
      ASSERT_LE(ToDouble(part, Rounding::kDown), total / parts);
    }
  }
  EXPECT_EQ(AmountFromDouble(0.1), Rational(1, 10));
  EXPECT_EQ(AmountFromDouble(std::numbers::pi), Must(ParseRational(Concat(std::numbers::pi))));
}

}  // namespace
}  // namespace optnoise
