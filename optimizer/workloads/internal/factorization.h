// Correlated Gaussian noise for running totals: a triangular basis whose columns have one length.
#pragma once

#include <memory>

#include "optnoise/optimizer/workloads/internal/running_totals.h"

namespace optnoise::internal {

inline constexpr size_t kMostFactorSize = 4096;  // Measuring a line takes size^2 steps.
inline constexpr int kFactorBits = 22;           // No entry is much above 2^kFactorBits.

// The optimal factor for a column of up to about three years of days, which takes size^3 steps to
// find. A longer one gets a root of the running-total matrix, whose variance is about 3% higher.
std::shared_ptr<const Basis> BestFactor(const OrderedColumn& column);

}  // namespace optnoise::internal
