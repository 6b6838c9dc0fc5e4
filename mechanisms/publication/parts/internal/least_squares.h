// Tables that agree wherever they overlap, from the noisy marginals of a design.
//
// Each is the best linear unbiased estimate, and has the variances that the design states.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <vector>

#include "optnoise/mechanisms/publication/parts/internal/cells.h"
#include "optnoise/optimizer/workloads/internal/design.h"

namespace optnoise::internal {

class LeastSquares {
 public:
  // `measured` has the values of each of the design's marginals, in its bases.
  LeastSquares(const Workload& workload, const WorkloadDesign& design,
               const std::vector<std::vector<double>>& measured);

  std::vector<double> Table(const Workload::Table& table) const;

 private:
  void AddResiduals(const Marginal& marginal, const Cells<double>& cells, ColumnSet kept,
                    size_t axis);
  Cells<double> Rebuild(const Workload::Table& table, ColumnSet kept, size_t axis) const;

  const Workload& workload_;
  const WorkloadDesign& design_;
  absl::flat_hash_map<ColumnSet, std::vector<double>> residuals_;
};

// A table whose columns are within `columns`, from the plain cells by those.
std::vector<double> SumsOf(const Workload& workload, ColumnSet columns, std::vector<double> cells,
                           const Workload::Table& table);

}  // namespace optnoise::internal
