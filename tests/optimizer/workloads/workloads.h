// Workloads that several tests plan.
#pragma once

#include <bit>
#include <vector>

#include "optnoise/optimizer/workloads/internal/workload.h"

namespace optnoise::internal {

// Every table that has from `least` to `most` of the columns.
inline Workload Margins(const std::vector<size_t>& sizes, int least, int most) {
  Workload workload = {.sizes = sizes, .tables = {}};
  for (ColumnSet set = 0; set < Only(sizes.size()); ++set) {
    if (std::popcount(set) >= least && std::popcount(set) <= most) workload.tables.push_back({set});
  }
  return workload;
}

inline Workload RunningTotals(size_t size) { return {{size}, {{.columns = 1, .running = 0}}}; }

}  // namespace optnoise::internal
