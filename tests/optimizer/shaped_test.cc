#include "optnoise/lib/noise/internal/noise.h"
#include "optnoise/optimizer/plan.h"
#include "optnoise/tests/lib/privacy/outcomes.h"
#include "optnoise/tests/support/status.h"

namespace optnoise::internal {
namespace {

Request ManyReleases(double epsilon, double delta, int64_t releases) {
  return {.epsilon = epsilon,
          .delta = delta,
          .sensitivity = Sensitivity::OneValue(1),
          .releases = releases};
}

TEST(ShapedNoise, ReachesTheBestKnownVariance) {
  EXPECT_LE(Must(PlanNoise(Family::kBest, ManyReleases(1, 1e-6, 10))).expected_loss,
            158.97 * 1.005);
  EXPECT_LE(Must(PlanNoise(Family::kBest, ManyReleases(10, 1e-6, 20))).expected_loss,
            5.3865 * 1.005);
}

TEST(ShapedNoise, ScalesWithTinyTotals) {
  const double small = Must(PlanNoise("shaped", ManyReleases(1e-2, 1e-5, 10))).expected_loss;
  const double tiny = Must(PlanNoise("shaped", ManyReleases(1e-9, 1e-12, 10))).expected_loss;
  EXPECT_NEAR(tiny * 1e-14 / small, 1, 0.03);
}

// By brute force on the density, without the accountant.
TEST(ShapedNoise, SpendsItsDeltaAndNoMoreAtEveryShift) {
  const NoisePlan plan = Must(PlanNoise("shaped", ManyReleases(2, 0.05, 2)));
  const auto shifted = [&](int fiftieths) {
    return Outcomes::OfNoise([&](double x) { return plan.noise->Density(x); }, 50, 20, fiftieths);
  };
  EXPECT_NEAR((shifted(50) * shifted(50)).Delta(2), 0.05, 1e-4);
  for (const int shift : {5, 27, 48}) EXPECT_LT((shifted(50) * shifted(shift)).Delta(2), 0.05);
}

TEST(ShapedNoise, SaysWhyItCannotServe) {
  EXPECT_TRUE(FailsWith(PlanNoise("shaped", ManyReleases(1, 0, 10)), "delta"));
  EXPECT_TRUE(FailsWith(PlanNoise("shaped", ManyReleases(1, 1e-6, 1)), "releases"));
  EXPECT_TRUE(FailsWith(PlanNoise("shaped", {1, 1e-6, Sensitivity::L2(1)}), "values per person"));
}

}  // namespace
}  // namespace optnoise::internal
