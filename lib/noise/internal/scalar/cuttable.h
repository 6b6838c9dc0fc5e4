// Noise that is drawn from one tail probability, so that its far tail can be left out.
#pragma once

#include <cstddef>
#include <vector>

#include "optnoise/lib/noise/internal/noise.h"
#include "optnoise/lib/numbers/internal/interval.h"

namespace optnoise::internal {

// Drops the tail tau = 2 delta / (e^epsilon - 1 + 2 delta), or nothing if delta is 0.
struct TailCut {
  // The first constants of a formula that calls TailUniform.
  enum : size_t { kIsCut, kDropped, kKept, kSize };
  std::vector<Interval> Constants(Interval::Precision precision) const;

  double epsilon = 0;
  double delta = 0;
};

class CuttableNoise : public Noise {
 public:
  virtual Transform InCellsWithin(Grid grid, TailCut cut) const = 0;
  Transform InCells(Grid grid) const final;
};

}  // namespace optnoise::internal
