#include "optnoise/mechanisms/choice/above_threshold.h"

#include <boost/random/mersenne_twister.hpp>
#include <cmath>
#include <vector>

#include "optnoise/lib/random/insecure_bits.h"
#include "optnoise/tests/support/status.h"

namespace optnoise {
namespace {

// The chance that only the last value is above 0, by integration over the threshold's noise. The
// scales are those for epsilon 1, sensitivity 1 and k = 1.
double ChanceOfStoppingLast(const std::vector<int>& values, bool monotone) {
  const double a = monotone ? 2 : 1 + std::cbrt(4.0);
  const double b = (monotone ? 1 : 2) / (1 - 1 / a);
  constexpr double kStep = 1e-3;
  double total = 0;
  for (int step = 0; step < 30'000; ++step) {
    const double t = (step + 0.5) * kStep;
    double chance = kStep * std::exp(-t);
    for (size_t i = 0; i < values.size(); ++i) {
      const double above = std::min(1.0, std::exp((values[i] - a * (t - 1)) / b - 1));
      chance *= i + 1 == values.size() ? above : 1 - above;
    }
    total += chance;
  }
  return total;
}

TEST(AboveThreshold, HasTheIdealChancesAndTheyArePrivate) {
  InsecureBits bits(boost::random::mt19937_64(5));
  for (const bool monotone : {false, true}) {
    int stops = 0;
    for (int i = 0; i < 4000; ++i) {
      AboveThreshold alarm = Must(MakeAboveThreshold({1, 1, 10, 1, monotone}));
      stops += !Must(alarm.InsecureTest(Rational(8), bits)) &&
               Must(alarm.InsecureTest(Rational(11), bits));
    }
    EXPECT_NEAR(stops / 4000.0, ChanceOfStoppingLast({-2, 1}, monotone), 0.025);

    // The worst neighbour raises a long run of values that were below, and lowers the last.
    std::vector<int> values(30, 0);
    std::vector<int> neighbour(30, 1);
    values.back() = -20;
    neighbour.back() = monotone ? -20 : -21;
    EXPECT_NEAR(std::log(ChanceOfStoppingLast(values, monotone) /
                         ChanceOfStoppingLast(neighbour, monotone)),
                1, 1e-3);
  }
}

TEST(AboveThreshold, StopsAfterKAnswersAbove) {
  AboveThreshold alarm = Must(MakeAboveThreshold({1, 1, 0, 2}));
  EXPECT_EQ(alarm.guarantee(), Guarantee::Dp(1));
  EXPECT_TRUE(FailsWith(alarm.Test(std::nan("")), "NaN"));
  EXPECT_FALSE(Must(alarm.Test(-1e308)));
  EXPECT_TRUE(Must(alarm.Test(1000)));
  EXPECT_FALSE(Must(alarm.Test(-1000)));
  EXPECT_EQ(alarm.left(), 1);
  EXPECT_TRUE(Must(alarm.Test(1e308)));
  EXPECT_TRUE(FailsWith(alarm.Test(-1000), "spent"));
  EXPECT_TRUE(FailsWith(MakeAboveThreshold({1, 1, HUGE_VAL}), "threshold"));
  EXPECT_TRUE(FailsWith(MakeAboveThreshold({1, 1, 0, 0}), "k must be"));
}

}  // namespace
}  // namespace optnoise
