// Chooses which marginals to measure, and how exactly. It only proposes: the price of what it
// returns is worked out again before anything is measured.
#pragma once

#include <vector>

#include "optnoise/optimizer/workloads/internal/design.h"

namespace optnoise::internal {

// Both take a design that has no marginals yet, and give some that cost about `budget`.

// Some of `marginals`, which measure every residual. Under Gaussian noise the problem is convex.
std::vector<Marginal> ShareAmong(const Workload& workload, const WorkloadDesign& design,
                                 double budget, const std::vector<ColumnSet>& marginals);

// Any marginals, by a local search from several starts. Pure noise makes a few large ones cheaper
// than many small ones, so there are many local optima. The same input gives the same answer, in a
// time that `effort` bounds: 1 is about half a second.
std::vector<Marginal> SearchMarginals(const Workload& workload, const WorkloadDesign& design,
                                      double budget, double effort);

}  // namespace optnoise::internal
