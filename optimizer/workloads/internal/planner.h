// Chooses what to measure for a set of tables, for the least weighted variance. It draws nothing.
//
//   WorkloadDesign design = PlanWorkload(workload, WorkloadNoise::kGeometric, /*budget=*/1);
//   design.MeanVariance(workload.tables[0]);
//
// A budget is an epsilon, or mu^2 for Gaussian noise, of at least 1e-30.
#pragma once

#include <optional>

#include "optnoise/lib/numbers/rational.h"
#include "optnoise/optimizer/workloads/internal/design.h"

namespace optnoise::internal {

// For people who each have one row. The design's DesignPrice is at most the budget. A search
// with an effort of 1 takes at most about half a second.
WorkloadDesign PlanWorkload(const Workload& workload, WorkloadNoise noise, double budget,
                            double effort = 1);

// For people who are scaled in the norm of all that is measured: L2 if `gaussian`, and else L1.
// Every basis is Blocks, and only the ratios of the precisions matter.
WorkloadDesign PlanScaledWorkload(const Workload& workload, bool gaussian, double effort = 1);

// The epsilon of each of a marginal's histograms, under pure noise.
std::vector<double> HistogramEpsilons(const WorkloadDesign& design, const Marginal& marginal);
// At least the privacy loss of the design, as a budget.
Rational DesignPrice(const WorkloadDesign& design);

// The loss if each table had an equal share of the budget, and independent noise in each cell.
double LossOfEvenSplit(const Workload& workload, WorkloadNoise noise, double budget);
// A loss that no unbiased linear estimate from Gaussian measurements goes under, if one is known.
std::optional<double> LeastGaussianLoss(const Workload& workload, double mu_squared);

}  // namespace optnoise::internal
