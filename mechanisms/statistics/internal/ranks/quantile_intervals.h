// Intervals around one group's quantiles. The error of a quantile depends on how its rows lie, so
// an interval needs a private draw of its own.
#pragma once

#include <absl/status/statusor.h>
#include <absl/types/span.h>

#include <cstdint>
#include <vector>

#include "optnoise/mechanisms/statistics/internal/ranks/several_quantiles.h"

namespace optnoise::internal {

struct BucketRange {
  int64_t low;
  int64_t high;
};

// Each holds its estimate, and at least 95% of the time the quantile of its rank. The allowance is
// spent as by DrawQuantiles.
absl::StatusOr<std::vector<BucketRange>> DrawQuantileIntervals(const RankedWeights& weights,
                                                               absl::Span<const int64_t> ranks,
                                                               absl::Span<const int64_t> estimates,
                                                               const QuantileSetting& setting,
                                                               Allowance allowance,
                                                               BitSource& bits);

}  // namespace optnoise::internal
