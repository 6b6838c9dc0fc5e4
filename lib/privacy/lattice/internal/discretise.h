// Places one release on lattices.
#pragma once

#include <cstddef>
#include <optional>

#include "optnoise/lib/privacy/internal/term.h"
#include "optnoise/lib/privacy/lattice/internal/lattice.h"

namespace optnoise::internal::accounting {

// Evenly spaced losses, from the top down.
struct LossPoints {
  double top;
  double step;
  size_t size;

  double At(size_t j) const { return top - static_cast<double>(j) * step; }
  double bottom() const { return At(size - 1); }
};

// A rare sample has nearly all its mass in a range thousands of times narrower than its tail, and
// the error of a step there is multiplied by the count. So that bulk may have a finer lattice.
struct BulkAndRest {
  std::optional<Lattice> bulk;  // Nothing escapes from it, and its step is less than the rest's.
  Lattice rest;                 // All other outcomes.
};

// Losses below `all` are raised to its last point. `bulk` runs from one of those points to another,
// in steps that are a power of two finer. `extended` is for a Convolver in extended precision.
BulkAndRest Discretise(const Term& term, Direction direction, double tilt, const LossPoints& all,
                       const std::optional<LossPoints>& bulk, bool extended);

}  // namespace optnoise::internal::accounting
