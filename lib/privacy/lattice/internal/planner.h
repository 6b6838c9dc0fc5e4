// Chooses the tilt and the lattices' ranges from a rough sketch of each term. No bound rests on its
// choices, and its constants only tune how tight the bounds are.
#pragma once

#include <optional>
#include <vector>

#include "optnoise/lib/privacy/internal/question.h"
#include "optnoise/lib/privacy/lattice/internal/discretise.h"

namespace optnoise::internal::accounting {

// A rare sample of Gaussian noise. Its bulk may get a lattice of its own, at twice the cost to
// square.
inline bool HasLongTail(const Term& term) {
  return term.pair.mu > 0 && term.pair.mu < 10 && term.rate > 1e-12 && term.rate < 0.1;
}

// A few thousand of the terms, each standing for its neighbours: enough to propose a tilt.
std::vector<Term> Thinned(const std::vector<Term>& terms);

class LatticePlanner {
 public:
  LatticePlanner(const std::vector<Term>& terms, Direction direction, double tail);

  // The tilt at which Chernoff's bound answers the question best.
  double Tilt(Question question) const;
  Lattice Compose(double tilt, size_t points, bool extended) const;

 private:
  struct Sketch {
    std::vector<LossDistribution::Atom> atoms;
    double bottom;
    double top;
    // Sampling piles mass on one loss, this far below the top. Between two points, such an atom
    // would cost an error of the step itself, not of its square.
    double anchor_depth = 0;

    double CumulantAt(double tilt) const;
    double ShareNearTop(double tilt) const;  // Of the tilted mass.
    // The points around a loss of 0 that are worth a finer lattice, if any are.
    std::optional<LossPoints> Bulk(const LossPoints& all) const;
  };

  BulkAndRest OneRelease(size_t index, double tilt, double unit, size_t points,
                         bool extended) const;

  const std::vector<Term>& terms_;
  Direction direction_;
  std::vector<Sketch> sketches_;
  double extent_ = 1e-90;
};

}  // namespace optnoise::internal::accounting
