#include "optnoise/optimizer/workloads/internal/planner.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "optnoise/optimizer/workloads/internal/factorization.h"
#include "optnoise/optimizer/workloads/internal/marginal_search.h"
#include "optnoise/optimizer/workloads/internal/running_totals.h"

namespace optnoise::internal {
namespace {

// Each multiplies a total by up to 2^kFactorBits, and 128 bits must hold the result.
constexpr int kMostFactors = 2;

// Past this the noise is nil, and its precision would overflow, so the rest is left unspent.
double Usable(WorkloadNoise noise, double budget) {
  const bool exponential = noise == WorkloadNoise::kGeometric || noise == WorkloadNoise::kStaircase;
  return std::min(budget, exponential ? 100 : 1e30);
}

WorkloadDesign WithoutOrder(const Workload& workload, WorkloadNoise noise, bool centred) {
  WorkloadDesign design = {.noise = noise, .bases = {}, .centred = centred ? ~ColumnSet{0} : 0};
  for (const size_t size : workload.sizes) {
    design.bases.push_back(centred && size > 1 ? Basis::Contrasts(size) : Basis::Blocks(size));
  }
  return design;
}

// Gives each column along which totals run a basis of its own, as if it alone had `budget`.
WorkloadDesign WithOrder(const Workload& workload, WorkloadDesign design, double budget,
                         bool for_running_alone) {
  int factors = 0;
  for (size_t column = 0; column < workload.sizes.size(); ++column) {
    OrderedColumn ordered = {.size = workload.sizes[column], .running_weight = 0};
    for (const Workload::Table& table : workload.tables) {
      if (table.running == column) {
        ordered.running_weight += table.weight;
      } else if (Has(table.columns, column) && !for_running_alone) {
        ordered.single_weight += table.weight;
      }
    }
    if (ordered.running_weight == 0 || ordered.size < 3) continue;
    const bool factor = design.noise == WorkloadNoise::kGaussian &&
                        ordered.size <= kMostFactorSize && factors++ < kMostFactors;
    design.bases[column] = factor ? BestFactor(ordered) : BestBlocks(ordered, design.noise, budget);
    design.centred &= ~Only(column);
  }
  return design;
}

// Scales the precisions to just under the budget.
void SpendExactly(WorkloadDesign& design, double budget) {
  const double factor = FactorToSpend(budget, 1e-13, [&](double trial) {
    Price price;
    for (const Marginal& marginal : design.marginals) {
      for (const double precision : design.noise == WorkloadNoise::kGaussian
                                        ? std::vector{design.SquaredSensitivity(marginal.columns)}
                                        : design.HistogramPrecisions(marginal.columns)) {
        price += ExactPrice(design.noise, trial * marginal.precision * precision);
      }
    }
    return price;
  });
  for (Marginal& marginal : design.marginals) marginal.precision *= factor;
  for (double cut = 0x1p-40; DesignPrice(design) > ToRational(budget); cut *= 2) {
    for (Marginal& marginal : design.marginals) marginal.precision /= 1 + cut;
  }
}

}  // namespace

WorkloadDesign PlanWorkload(const Workload& workload, WorkloadNoise noise, double budget,
                            double effort) {
  const bool gaussian = noise == WorkloadNoise::kGaussian;
  budget = Usable(noise, budget);
  std::vector<WorkloadDesign> designs = {WithoutOrder(workload, noise, gaussian)};
  const auto& tables = workload.tables;
  if (std::any_of(tables.begin(), tables.end(), [](auto& table) { return table.running; })) {
    designs.push_back(WithOrder(workload, designs[0], budget, false));
    // Beside other tables, running totals may have a marginal to themselves and less to spend.
    if (tables.size() > 1) designs.push_back(WithOrder(workload, designs[0], budget / 3, true));
  }
  std::vector<ColumnSet> residuals;
  for (const auto& [set, weight] : ResidualWeights(workload, designs[0])) residuals.push_back(set);
  effort /= static_cast<double>(designs.size());
  for (WorkloadDesign& design : designs) {
    design.marginals = gaussian ? ShareAmong(workload, design, budget, residuals)
                                : SearchMarginals(workload, design, budget, effort);
    SpendExactly(design, budget);
  }
  return *std::min_element(designs.begin(), designs.end(), [&](const auto& a, const auto& b) {
    return a.Loss(workload) < b.Loss(workload);
  });
}

// In L1 a person with n rows is n people with one, so the design for those is right. In L2 a person
// grows with the rows that share a cell, and totals and blocks are where they all do. Those are
// then summed from the finer tables, and not measured.
WorkloadDesign PlanScaledWorkload(const Workload& workload, bool gaussian, double effort) {
  if (!gaussian) return PlanWorkload(workload, WorkloadNoise::kLaplace, 1, effort);
  WorkloadDesign design = WithoutOrder(workload, WorkloadNoise::kGaussian, false);
  std::vector<ColumnSet> finest;
  for (const Workload::Table& table : workload.tables) {
    const auto holds = [&](ColumnSet other) { return Within(table.columns, other); };
    if (std::any_of(finest.begin(), finest.end(), holds)) continue;
    std::erase_if(finest, [&](ColumnSet other) { return Within(other, table.columns); });
    finest.push_back(table.columns);
  }
  design.marginals = ShareAmong(workload, design, 1, finest);
  return design;
}

std::vector<double> HistogramEpsilons(const WorkloadDesign& design, const Marginal& marginal) {
  std::vector<double> epsilons = design.HistogramPrecisions(marginal.columns);
  for (double& value : epsilons)
    value = ExactPrice(design.noise, marginal.precision * value).amount;
  return epsilons;
}

// One row moves one cell of each histogram by at most 1, so their epsilons add up. Under Gaussian
// noise, mu^2 is the squared length of the move in units of each value's standard deviation.
Rational DesignPrice(const WorkloadDesign& design) {
  Rational price = 0;
  for (const Marginal& marginal : design.marginals) {
    if (design.noise == WorkloadNoise::kGaussian) {
      price +=
          ToRational(marginal.precision) * ToRational(design.SquaredSensitivity(marginal.columns));
    } else {
      for (const double epsilon : HistogramEpsilons(design, marginal)) price += ToRational(epsilon);
    }
  }
  return price;
}

double LossOfEvenSplit(const Workload& workload, WorkloadNoise noise, double budget) {
  budget = Usable(noise, budget);
  double cells_added = 0;
  for (const Workload::Table& table : workload.tables) {
    const size_t longest = table.running ? workload.sizes[*table.running] : 1;
    cells_added += table.weight * static_cast<double>(longest + 1) / 2;
  }
  return cells_added / workload.TotalWeight() /
         PrecisionFor(noise, budget / static_cast<double>(workload.tables.size()));
}

// The bound of Li and Miklau: the squared sum of the weighted workload's singular values, over the
// number of cells of the full cross. For marginals each residual is an eigenspace. If every table
// runs along one column, the workload is the Kronecker product of that with the others.
std::optional<double> LeastGaussianLoss(const Workload& workload, double mu_squared) {
  const std::optional<size_t> running = workload.tables[0].running;
  Workload others = workload;
  for (Workload::Table& table : others.tables) {
    if (table.running != running) return std::nullopt;
    if (running) table = {.columns = table.columns & ~Only(*running), .weight = table.weight};
  }
  const WorkloadDesign design = WithoutOrder(others, WorkloadNoise::kGaussian, true);
  double root = 0;
  for (const auto& [residual, weight] : ResidualWeights(others, design)) {
    root += std::sqrt(weight * design.SquaredSensitivity(residual));
  }
  if (running) {
    const auto size = static_cast<double>(workload.sizes[*running]);
    double singular_values = 0;
    for (size_t k = 0; k < workload.sizes[*running]; ++k) {
      const auto odd = static_cast<double>(2 * k + 1);
      singular_values += 0.5 / std::sin(odd * std::numbers::pi / (4 * size + 2));
    }
    root *= singular_values / size;
  }
  return root * root / mu_squared;
}

}  // namespace optnoise::internal
