// The filter's last step: adds enclosed noise to values and rounds to the grid, where that is sure.
#pragma once

#include <absl/types/span.h>

#include <cstddef>
#include <cstdint>

#include "optnoise/lib/sampling/internal/grid.h"
#include "optnoise/lib/sampling/internal/transform.h"

namespace optnoise::internal {

// Noise in grid cells: value i gets a real within radii[i] of middles[i].
struct Variates {
  double* middles;
  double* radii;
};

// The grids of consecutive values: one for all, or an exponent for each.
struct Grids {
  Grids(Grid grid = {}) : coarsest(grid) {}  // NOLINT(google-explicit-constructor): loses nothing.
  Grids(Grid coarsest_of_all, const int64_t* exponents)
      : coarsest(coarsest_of_all), each(exponents) {}
  Grid At(size_t i) const { return each == nullptr ? coarsest : Grid{static_cast<int>(each[i])}; }
  Grids From(size_t i) const { return {coarsest, each == nullptr ? nullptr : each + i}; }

  Grid coarsest;
  const int64_t* each = nullptr;
};

// Both functions stop before the first value whose cell is in doubt, return how many are done, and
// wipe the variates of those. They need round-to-nearest.

// value <- the double nearest to grid * round(value / grid + noise)
size_t RoundWhileCertain(Variates noise, Grids grids, absl::Span<double> values);

// value <- saturate(grid * floor((value + 1/2) / grid + noise) + low_bits mod grid)
// `low_bits` has one word for each value, and is not read if every grid is 1.
size_t RoundWhileCertain(Variates noise, Grids grids, const uint64_t* low_bits,
                         absl::Span<int64_t> values);

bool AllFinite(absl::Span<const double> values);

}  // namespace optnoise::internal
