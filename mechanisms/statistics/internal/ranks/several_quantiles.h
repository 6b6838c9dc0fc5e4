// Any number of quantiles of one group, which never cross.
#pragma once

#include <absl/status/statusor.h>
#include <absl/types/span.h>

#include <cstdint>
#include <vector>

#include "optnoise/lib/random/bit_source.h"
#include "optnoise/mechanisms/statistics/internal/allowance.h"
#include "optnoise/mechanisms/statistics/internal/ranks/quantile_draw.h"
#include "optnoise/mechanisms/statistics/internal/ranks/value_grid.h"
#include "optnoise/mechanisms/statistics/internal/ranks/value_prior.h"

namespace optnoise::internal {

// What all groups of a column have in common. All of it is public.
struct QuantileSetting {
  ValuePrior prior = {};
  int64_t low = -kInfiniteBucket;
  int64_t high = kInfiniteBucket;
  double scale = 1;  // About how far apart values lie. It only spaces the candidate intervals.
  // The most weight that one person has over the groups, in the allowance's norm.
  double reach = 1;
  int64_t row_weight = 1;
  double scaled_away = 0;
};

// The ranks rise strictly, between 0 and Rank::kWholeRank. Gives a bucket for each. It may run on
// every group with the same allowance: a person pays in each in proportion to their weight there,
// which the reach bounds. It needs DefaultFloatingPoint installed.
absl::StatusOr<std::vector<int64_t>> DrawQuantiles(const RankedWeights& weights,
                                                   absl::Span<const int64_t> ranks,
                                                   const QuantileSetting& setting,
                                                   Allowance allowance, BitSource& bits);

}  // namespace optnoise::internal
