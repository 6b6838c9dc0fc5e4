// A rough picture of each term, which only chooses the tilt and the lattices' ranges.
#pragma once

#include <vector>

#include "optnoise/lib/privacy/internal/composition.h"
#include "optnoise/lib/privacy/internal/lattice.h"

namespace optnoise::accounting {

inline constexpr size_t kMostPoints = size_t{1} << 19;

// Where a tail needs extended precision, a much repeated sample has a bulk far narrower than its
// range, and starts on a finer lattice. That costs as much as this many more convolutions.
inline constexpr size_t kFinerStart = 8;
inline constexpr double kFinerStartCost = 24;
inline bool StartsFiner(const Term& term) { return term.rate < 1 && term.count >= 256; }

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
  };

  Lattice OneRelease(size_t index, double tilt, double unit, size_t points, bool extended) const;

  const std::vector<Term>& terms_;
  Direction direction_;
  std::vector<Sketch> sketches_;
  double extent_ = 1e-90;
};

}  // namespace optnoise::accounting
