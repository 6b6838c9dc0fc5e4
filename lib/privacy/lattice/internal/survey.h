// A rough picture of each term, which only chooses the tilt and the lattices' ranges.
#pragma once

#include <optional>
#include <vector>

#include "optnoise/lib/privacy/internal/composition.h"
#include "optnoise/lib/privacy/lattice/internal/discretise.h"

namespace optnoise::internal::accounting {

inline constexpr size_t kMostPoints = size_t{1} << 19;

// A rare sample of Gaussian noise. Its bulk may get a lattice of its own, at twice the cost to
// square.
inline bool HasLongTail(const Term& term) {
  return term.pair.mu > 0 && term.pair.mu < 10 && term.rate > 1e-12 && term.rate < 0.1;
}

class Survey {
 public:
  Survey(const std::vector<Term>& terms, Direction direction, double tail);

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
    std::optional<Points> Bulk(const Points& all) const;
  };

  Discretised OneRelease(size_t index, double tilt, double unit, size_t points,
                         bool extended) const;

  const std::vector<Term>& terms_;
  Direction direction_;
  std::vector<Sketch> sketches_;
  double extent_ = 1e-90;
};

}  // namespace optnoise::internal::accounting
