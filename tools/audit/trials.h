// Measures a plan's error by drawing from the secure sampler.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <functional>

#include "optnoise/optimizer/plan.h"

namespace optnoise {

inline constexpr int64_t kMostTrials = 10'000'000'000;
inline constexpr size_t kMostQuantileTrials = 10'000'000;  // Quantiles use the first so many.

struct MeasuredError {
  double expected_loss;
  double variance;
  double mean_absolute_error;
  double error_95;
};

// A trial is one noisy value. `advance` is told how many more are done.
absl::StatusOr<MeasuredError> MeasureError(const NoisePlan& plan, int64_t trials,
                                           const std::function<void(double)>& advance = {});

}  // namespace optnoise
