// Moments of a composition's loss. They add over releases, so they need no convolution.
#pragma once

#include <vector>

#include "optnoise/lib/privacy/internal/term.h"

namespace optnoise::internal::accounting {

// The terms as pairs with finitely many outcomes, each no more private than its term. Gaussian
// terms without sampling are kept exact.
class Cumulant {
 public:
  // Serves tilts up to `most_tilt`, with about `cells` outcomes over all terms.
  Cumulant(const std::vector<Term>& terms, Direction direction, double most_tilt, double cells);

  // An upper bound on log E[e^(tilt loss)] over the finite losses, for tilt > 0. For tilt in
  // (-1, 0) it is a lower bound, so that either way it bounds the Rényi divergence times the tilt.
  double At(double tilt) const;
  double Mean() const;  // The KL divergence, if no loss is infinite.

 private:
  struct Outcome {
    double loss;
    double log_mass;
    double mass;
    double mean_part;  // mass (e^-loss - 1 + loss): these sum to the mean, and none is negative.
  };
  struct Part {
    std::vector<Outcome> outcomes;
    double count;
    double only_p;  // The masses of the outcomes that only one side gives.
    double only_q;
  };
  std::vector<Part> parts_;
  double gaussian_mean_ = 0;
};

}  // namespace optnoise::internal::accounting
