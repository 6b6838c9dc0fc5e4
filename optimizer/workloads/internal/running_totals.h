// The basis for a column along which totals are run.
#pragma once

#include <memory>

#include "optnoise/optimizer/workloads/internal/basis.h"
#include "optnoise/optimizer/workloads/internal/price.h"

namespace optnoise::internal {

struct OrderedColumn {
  double Loss(const Basis& basis) const {
    return running_weight * basis.errors().MeanVariance(true) +
           single_weight * basis.errors().MeanVariance(false);
  }

  size_t size = 0;
  double running_weight = 1;  // On the mean variance of a running total.
  double single_weight = 0;   // On that of one value.
};

// The best blocks that were found, if the column alone had `budget`.
std::shared_ptr<const Basis> BestBlocks(const OrderedColumn& column, WorkloadNoise noise,
                                        double budget);

}  // namespace optnoise::internal
