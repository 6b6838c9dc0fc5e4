// Chooses what to measure of each group and with which noise, from public parameters alone.
//
// The sensitivities. A person has at most R rows in each of at most N groups, there are c columns,
// and each measurement is counted in its own scale. Measurements are linear in the rows, so a
// group moves by the sum of at most R one-row moves.
//
// - Box has m measurements, and a row moves each by at most 1. So each of the person's groups has m
//   values that move by at most R: over g groups that is g m R in L1, and R sqrt(g m) in L2.
// - Simplex: for each column a row adds amounts of at least 0 that total 1, a move of L1 norm 1 and
//   L2 norm at most 1. Different columns and groups have different measurements, so L1 norms add
//   and L2 norms add in squares: g c R in L1, and R sqrt(g c) in L2.
// - Pairs, under the hourglass: each of the person's N R c moves costs the same epsilon.
//
// Noise that is drawn group by group is N releases with g = 1. Noise that is drawn over all groups
// at once is one release with g = N. It needs their number, so it is for a public list only.
#pragma once

#include <absl/status/statusor.h>

#include <memory>

#include "optnoise/mechanisms/statistics/internal/allowance.h"
#include "optnoise/mechanisms/statistics/internal/bounded/layout.h"
#include "optnoise/mechanisms/statistics/internal/bounded/totals_noise.h"

namespace optnoise::internal {

struct TotalsDesign {
  static absl::StatusOr<TotalsDesign> For(const BoundedFigures& asked, Allowance allowance);

  TotalsLayout layout;
  std::shared_ptr<const TotalsNoise> noise;
};

}  // namespace optnoise::internal
