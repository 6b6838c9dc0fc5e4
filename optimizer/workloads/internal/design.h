// What is measured for a workload, and how exact the tables are that least squares then gives.
//
// Every set R within a table's columns has a residual: the table by R, less the spread of its
// totals along each of them. Residuals are uncorrelated, and a table is the sum of those within its
// columns, each spread over the columns that it lacks (Xiao, He, Zhang and Kifer).
#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "optnoise/optimizer/workloads/internal/basis.h"
#include "optnoise/optimizer/workloads/internal/price.h"
#include "optnoise/optimizer/workloads/internal/workload.h"

namespace optnoise::internal {

// The table by `columns`, in their bases. A value's variance is the product of its rows' variances,
// over `precision`.
struct Marginal {
  ColumnSet columns = 0;
  double precision = 0;
};

struct WorkloadDesign {
  WorkloadNoise noise = WorkloadNoise::kGeometric;
  std::vector<std::shared_ptr<const Basis>> bases;  // One for each column.
  ColumnSet centred = 0;                            // Columns whose basis is Contrasts.
  std::vector<Marginal> marginals = {};

  // The precision that a marginal of precision 1 gives a residual, which is 0 if it tells nothing.
  double Information(ColumnSet marginal, ColumnSet residual) const;
  double ResidualPrecision(ColumnSet residual) const;
  // A marginal in Blocks is several histograms, one for each choice of a level in every column, the
  // first column varying slowest. These are their precisions, where the marginal's is 1.
  std::vector<double> HistogramPrecisions(ColumnSet marginal) const;
  // At least the mu^2 of a marginal of precision 1 under Gaussian noise.
  double SquaredSensitivity(ColumnSet marginal) const;

  // Which marginals there are, and their blocks. It leaves out the precisions.
  std::string MarginalsAsText() const;

  std::vector<double> CellVariances(const Workload::Table& table) const;
  double MeanVariance(const Workload::Table& table) const;
  double Loss(const Workload& workload) const;  // The weighted mean of the mean variances.
};

// The loss is the sum, over these residuals, of their weight over their precision.
std::vector<std::pair<ColumnSet, double>> ResidualWeights(const Workload& workload,
                                                          const WorkloadDesign& design);

}  // namespace optnoise::internal
