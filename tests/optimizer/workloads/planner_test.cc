#include "optnoise/optimizer/workloads/internal/planner.h"

#include <gtest/gtest.h>

#include <cmath>

#include "optnoise/lib/privacy/gaussian.h"
#include "optnoise/tests/optimizer/workloads/workloads.h"
#include "optnoise/tests/support/status.h"

namespace optnoise::internal {
namespace {

constexpr auto kGeometric = WorkloadNoise::kGeometric;
constexpr auto kGaussian = WorkloadNoise::kGaussian;

double MuSquared() { return std::pow(Must(GaussianMuFor(1, 1e-6)), 2); }

double LossOf(const Workload& workload, WorkloadNoise noise, double budget) {
  return PlanWorkload(workload, noise, budget).Loss(workload);
}

TEST(Planner, MatchesTheBestKnownDesigns) {
  const Workload cube = Margins({2, 5, 20}, 0, 3);
  const Workload pairs = Margins({2, 2, 5, 8, 10, 20}, 1, 2);
  EXPECT_LE(LossOf(cube, kGeometric, 1), 33.56);
  EXPECT_LE(LossOf(pairs, kGeometric, 1), 254.7);
  EXPECT_LE(LossOf(pairs, kGaussian, MuSquared()), 185.8);
  EXPECT_LE(LossOf(RunningTotals(365), kGeometric, 1), 79.2);
  EXPECT_LE(LossOf(RunningTotals(1024), kGeometric, 1), 118.6);
}

TEST(Planner, StatesTheLossOfAnEvenSplit) {
  EXPECT_NEAR(LossOfEvenSplit(Margins({2, 5, 20}, 0, 3), kGeometric, 1), 127.83, 0.01);
  EXPECT_NEAR(LossOfEvenSplit(Margins({2, 2, 5, 8, 10, 20}, 1, 2), kGaussian, MuSquared()), 374.8,
              0.1);
  EXPECT_NEAR(LossOfEvenSplit(RunningTotals(365), kGeometric, 1), 337, 0.1);
}

TEST(Planner, GaussianMarginalsMeetTheLowerBound) {
  Workload workload = Margins({2, 3, 7, 30}, 0, 3);
  for (Workload::Table& table : workload.tables)
    table.weight = 1 + static_cast<double>(table.columns);
  EXPECT_NEAR(LossOf(workload, kGaussian, 0.3) / LeastGaussianLoss(workload, 0.3).value_or(0), 1,
              1e-9);
}

TEST(Planner, GaussianRunningTotalsComeNearTheLowerBound) {
  const Workload by_group = {{200, 4},
                             {{.columns = 1, .running = 0}, {.columns = 3, .running = 0}}};
  for (const Workload& workload : {RunningTotals(200), by_group}) {
    const double ratio =
        LossOf(workload, kGaussian, 1) / LeastGaussianLoss(workload, 1).value_or(0);
    EXPECT_GT(ratio, 1);
    EXPECT_LT(ratio, 1.05);
  }
}

// From the eigenvalues of the dense problem, iterated until its dual bound met it.
TEST(Planner, GaussianRunningTotalsAreTheOptimalFactorization) {
  EXPECT_NEAR(LossOf(RunningTotals(64), kGaussian, 1), 4.409397, 1e-4);
}

TEST(Planner, ALongColumnStillGetsCorrelatedNoise) {
  const Workload workload = RunningTotals(1200);
  EXPECT_LT(LossOf(workload, kGaussian, 1), 1.07 * LeastGaussianLoss(workload, 1).value_or(0));
}

TEST(Planner, NeverOverspendsAndNeverLosesToAnEvenSplit) {
  const Workload mixed = {{40, 3, 2}, {{1, 0}, {3}, {6, {}, 1e-6}, {0, {}, 50}, {5, 0}}};
  for (const auto noise :
       {kGeometric, WorkloadNoise::kStaircase, WorkloadNoise::kLaplace, kGaussian}) {
    for (const double budget : {1e-30, 0.1, 7.0, 1e4}) {
      const WorkloadDesign design = PlanWorkload(mixed, noise, budget);
      EXPECT_LE(DesignPrice(design), ToRational(budget));
      EXPECT_LE(design.Loss(mixed), LossOfEvenSplit(mixed, noise, budget)) << budget;
    }
  }
}

TEST(Planner, AWeightBuysItsTableLessError) {
  Workload workload = Margins({30, 30}, 1, 1);
  workload.tables[0].weight = 8;
  const WorkloadDesign design = PlanWorkload(workload, kGeometric, 0.1);
  // The epsilons go as the cube root of the weights.
  EXPECT_NEAR(design.MeanVariance(workload.tables[1]) / design.MeanVariance(workload.tables[0]), 4,
              0.3);
}

TEST(Planner, NeverBuildsTheFullCross) {
  const Workload workload = Margins(std::vector<size_t>(4, 1000), 1, 1);
  for (const Marginal& marginal : PlanWorkload(workload, kGeometric, 90).marginals) {
    EXPECT_LE(workload.Cells(marginal.columns), 1000);
  }
}

}  // namespace
}  // namespace optnoise::internal
