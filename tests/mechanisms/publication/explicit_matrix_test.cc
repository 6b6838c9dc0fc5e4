// Writes out each design as a matrix over the full cross, and works out its privacy loss and its
// errors from that alone.
#include <gtest/gtest.h>

#include <cmath>

#include "optnoise/mechanisms/publication/parts/internal/least_squares.h"
#include "optnoise/mechanisms/publication/parts/internal/marginal_noise.h"
#include "optnoise/optimizer/workloads/internal/planner.h"
#include "optnoise/tests/optimizer/workloads/workloads.h"
#include "optnoise/tests/support/status.h"

namespace optnoise::internal {
namespace {

using Measured = std::vector<std::vector<double>>;

size_t CellsOf(const Workload& workload, ColumnSet set) {
  return static_cast<size_t>(workload.Cells(set));
}
size_t AllCells(const Workload& workload) {
  return CellsOf(workload, Only(workload.sizes.size()) - 1);
}

size_t ValueOf(const Workload& workload, size_t cell, size_t column) {
  for (size_t later = column + 1; later < workload.sizes.size(); ++later)
    cell /= workload.sizes[later];
  return cell % workload.sizes[column];
}

// The table by `set` of one row in a cell of the full cross.
std::vector<absl::int128> OneRow(const Workload& workload, ColumnSet set, size_t cell,
                                 std::optional<size_t> running = {}) {
  std::vector<absl::int128> table = {1};
  for (const size_t column : ColumnsOf(set)) {
    const size_t own = ValueOf(workload, cell, column);
    std::vector<absl::int128> finer;
    for (const absl::int128 coarse : table) {
      for (size_t value = 0; value < workload.sizes[column]; ++value) {
        finer.push_back(value == own || (running == column && value > own) ? coarse : 0);
      }
    }
    table = finer;
  }
  return table;
}

Measured MatrixColumn(const Workload& workload, const WorkloadDesign& design, size_t cell) {
  Measured column;
  for (const Marginal& marginal : design.marginals) {
    const auto values = InBases(design, marginal.columns, OneRow(workload, marginal.columns, cell));
    column.emplace_back(values.begin(), values.end());
  }
  return column;
}

// For each measured value: its deviation under Gaussian noise, and else its epsilon.
Measured NoiseOfEachValue(const WorkloadDesign& design) {
  Measured noise;
  for (const Marginal& marginal : design.marginals) {
    if (design.noise == WorkloadNoise::kGaussian) {
      noise.push_back(GaussianDeviations(design, marginal));
      continue;
    }
    const std::vector<double> epsilons = HistogramEpsilons(design, marginal);
    noise.emplace_back();
    for (const size_t histogram : HistogramOfEachValue(design, marginal.columns)) {
      noise.back().push_back(epsilons[histogram]);
    }
  }
  return noise;
}

struct Case {
  Workload workload;
  WorkloadNoise noise;
  double budget;
};

std::vector<Case> Cases() {
  const std::vector<Workload> workloads = {
      Margins({2, 3, 4}, 0, 3),
      Margins({9, 2, 8}, 1, 1),
      Margins({}, 0, 0),
      RunningTotals(70),
      {{2, 45},
       {{.columns = 2, .running = 1, .weight = 9}, {.columns = 1}, {.columns = 3, .running = 1}}},
      {{7, 6}, {{.columns = 3, .running = 0}, {.columns = 3, .running = 1}, {.columns = 0}}}};
  std::vector<Case> cases;
  for (const Workload& workload : workloads) {
    cases.push_back({workload, WorkloadNoise::kGeometric, 0.7});
    cases.push_back({workload, WorkloadNoise::kGaussian, 0.05});
  }
  return cases;
}

TEST(ExplicitMatrix, ThePrivacyLossIsTheBudget) {
  for (const auto& [workload, kind, budget] : Cases()) {
    const WorkloadDesign design = PlanWorkload(workload, kind, budget);
    const Measured noise = NoiseOfEachValue(design);
    Rational worst = 0;
    for (size_t cell = 0; cell < AllCells(workload); ++cell) {
      const Measured column = MatrixColumn(workload, design, cell);
      Rational loss = 0;
      for (size_t m = 0; m < column.size(); ++m) {
        ASSERT_EQ(column[m].size(), noise[m].size());
        for (size_t i = 0; i < column[m].size(); ++i) {
          if (column[m][i] == 0) continue;
          const Rational entry = ToRational(std::abs(column[m][i]));
          const Rational own = ToRational(noise[m][i]);
          loss += kind == WorkloadNoise::kGaussian ? entry * entry / (own * own) : entry * own;
        }
      }
      worst = std::max(worst, loss);
    }
    EXPECT_LE(worst, ToRational(budget));
    EXPECT_GT(worst, ToRational(0.995 * budget));
  }
}

TEST(ExplicitMatrix, TheFitIsUnbiased) {
  for (const auto& [workload, kind, budget] : Cases()) {
    const WorkloadDesign design = PlanWorkload(workload, kind, budget);
    for (size_t cell = 0; cell < AllCells(workload); cell += 3) {
      const LeastSquares fit(workload, design, MatrixColumn(workload, design, cell));
      for (const Workload::Table& table : workload.tables) {
        const auto expected = OneRow(workload, table.columns, cell, table.running);
        const std::vector<double> fitted = fit.Table(table);
        ASSERT_EQ(fitted.size(), expected.size());
        for (size_t i = 0; i < fitted.size(); ++i) {
          ASSERT_NEAR(fitted[i], static_cast<double>(expected[i]), 1e-12);
        }
      }
    }
  }
}

TEST(ExplicitMatrix, EachCellHasTheStatedVariance) {
  for (const auto& [workload, kind, budget] : Cases()) {
    const WorkloadDesign design = PlanWorkload(workload, kind, budget);
    const Measured noise = NoiseOfEachValue(design);
    Measured impulse = noise;
    for (std::vector<double>& values : impulse) values.assign(values.size(), 0);
    Measured variances;
    for (const auto& table : workload.tables)
      variances.emplace_back(CellsOf(workload, table.columns));
    for (size_t m = 0; m < noise.size(); ++m) {
      for (size_t i = 0; i < noise[m].size(); ++i) {
        const double b = std::exp(-noise[m][i]);
        impulse[m][i] = kind == WorkloadNoise::kGaussian ? noise[m][i] : std::sqrt(2 * b) / (1 - b);
        const LeastSquares fit(workload, design, impulse);
        impulse[m][i] = 0;
        for (size_t t = 0; t < variances.size(); ++t) {
          const std::vector<double> moved = fit.Table(workload.tables[t]);
          for (size_t cell = 0; cell < moved.size(); ++cell)
            variances[t][cell] += moved[cell] * moved[cell];
        }
      }
    }
    for (size_t t = 0; t < variances.size(); ++t) {
      const std::vector<double> stated = design.CellVariances(workload.tables[t]);
      double mean = 0;
      for (size_t cell = 0; cell < stated.size(); ++cell) {
        ASSERT_NEAR(variances[t][cell] / stated[cell], 1, 1e-7);
        mean += variances[t][cell] / static_cast<double>(stated.size());
      }
      EXPECT_NEAR(design.MeanVariance(workload.tables[t]) / mean, 1, 1e-7);
    }
  }
}

// Over 4,000 independent lines, a mean square is within 30% and a coverage within 2.5 points by
// more than seven standard errors, at these epsilons.
TEST(ExplicitMatrix, DrawsHaveThatVarianceAndStayInTheirIntervals) {
  const Workload lines = {{4000, 6}, {{.columns = 3, .running = 1}, {.columns = 1}}};
  for (const auto kind : {WorkloadNoise::kGeometric, WorkloadNoise::kStaircase,
                          WorkloadNoise::kLaplace, WorkloadNoise::kGaussian}) {
    for (const double budget : {0.3, 2.0}) {
      const WorkloadDesign design = PlanWorkload(lines, kind, budget);
      const int64_t bound = kind == WorkloadNoise::kGeometric ? 1 : 1000;
      Measured noisy;
      for (const Marginal& marginal : design.marginals) {
        noisy.push_back(Must(MeasureMarginal(
            design, marginal, bound, std::vector<absl::int128>(CellsOf(lines, marginal.columns)))));
      }
      const LeastSquares fit(lines, design, noisy);
      for (const Workload::Table& table : lines.tables) {
        const std::vector<double> errors = fit.Table(table);
        const std::vector<double> variances = design.CellVariances(table);
        const double most = DeviationsInInterval(design);
        double squares = 0;
        double covered = 0;
        for (size_t i = 0; i < errors.size(); ++i) {
          const double deviations =
              errors[i] / static_cast<double>(bound) / std::sqrt(variances[i]);
          squares += deviations * deviations;
          covered += std::abs(deviations) <= most ? 1 : 0;
        }
        EXPECT_NEAR(squares / static_cast<double>(errors.size()), 1, 0.3);
        EXPECT_GT(covered / static_cast<double>(errors.size()), 0.925);
      }
    }
  }
}

}  // namespace
}  // namespace optnoise::internal
