// The short way for one value: a single function for each target and layout of draws, which takes
// the thread's next variate and rounds it in registers.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>

#include "optnoise/lib/sampling/internal/grid.h"
#include "optnoise/lib/sampling/internal/transform.h"

namespace optnoise::internal {

class Sampler;

// Where no variate is ready or the cell is in doubt, each function goes on to Sampler::AddNoise.
struct SingleValueWay {
  static SingleValueWay For(uint64_t owner, const Transform& transform, Grid grid,
                            double multiplier);

  absl::StatusOr<double> (*real)(const Sampler& sampler, double value);
  absl::StatusOr<int64_t> (*integer)(const Sampler& sampler, int64_t value);
  uint64_t owner;
  Grid grid;
  double spacing;
  double per_spacing;
};

}  // namespace optnoise::internal
