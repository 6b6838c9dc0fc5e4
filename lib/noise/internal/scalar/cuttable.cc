#include "optnoise/lib/noise/internal/scalar/cuttable.h"

#include "optnoise/lib/sampling/internal/transform.h"

namespace optnoise::internal {

std::vector<Interval> TailCut::Constants(Interval::Precision precision) const {
  if (delta == 0) return {0, 0, 1};
  const Interval growth = Expm1(Interval(epsilon, precision));
  const Interval total = growth + 2 * delta;
  return {1, 2 * delta / total, growth / total};
}

Transform CuttableNoise::InCells(Grid grid) const { return InCellsWithin(grid, {}); }

}  // namespace optnoise::internal
