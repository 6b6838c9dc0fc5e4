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

// Both functions stop before the first value whose cell is in doubt, return how many are done, and
// wipe the variates of those. They need round-to-nearest.

// value <- the double nearest to grid * round(value / grid + noise)
size_t RoundWhileCertain(Variates noise, Grid grid, absl::Span<double> values);

// value <- saturate(grid * floor((value + 1/2) / grid + noise) + low_bits mod grid)
// `low_bits` has one word for each value, and is not read on a grid of 1.
size_t RoundWhileCertain(Variates noise, Grid grid, const uint64_t* low_bits,
                         absl::Span<int64_t> values);

// The same for one value, in registers and with the target looked up ahead. Nothing is wiped, and
// integers on a grid above 1 are never certain.
template <class T>
struct Rounded {
  T value;
  bool certain;
};
struct SingleRounding {
  Rounded<double> (*real)(Enclosure noise, Grid grid, double value);
  Rounded<int64_t> (*integer)(Enclosure noise, Grid grid, int64_t value);
};
SingleRounding ChooseSingleRounding();

bool AllFinite(absl::Span<const double> values);

}  // namespace optnoise::internal
