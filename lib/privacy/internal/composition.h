// Answers one question about a list of terms, on finer lattices until its two bounds agree.
#pragma once

#include <functional>
#include <vector>

#include "optnoise/lib/privacy/bounds.h"
#include "optnoise/lib/privacy/internal/term.h"
#include "optnoise/lib/privacy/lattice/internal/profile.h"

namespace optnoise::internal::accounting {

struct Question {
  enum class Kind { kEpsilon, kDelta, kPower };
  Kind kind;
  double given;  // Delta, epsilon or the false-alarm rate.
};

struct Composition {
  std::vector<Term> terms;
  std::vector<Direction> directions;  // A guarantee must hold in each.
  double tolerance = 0;               // The relative gap between the bounds at which to stop.
  double work = 0;                    // For one question: points, summed over convolutions.
  bool attained = true;  // False if a term promises less than its event: lower bounds are then 0.

  // The chance that some release has an infinite loss.
  Bounds InfiniteMass(Direction direction) const;
  // The greatest finite loss, rounded up.
  double Top(Direction direction) const;
  // Positive if the terms are one Gaussian without sampling, which has closed forms.
  double GaussianMu() const;

  Bounds Answer(Question question) const;
  // An upper bound that rests on the terms' Rényi divergences alone.
  double MomentBound(Question question) const;
  // Refinement stops early once the upper bound is at most `enough`. `seen` gets each profile.
  Bounds Answer(Question question, Direction direction, double enough,
                const std::function<void(Profile)>& seen) const;
};

}  // namespace optnoise::internal::accounting
