// A list of terms that are released one after another.
#pragma once

#include <vector>

#include "optnoise/lib/privacy/bounds.h"
#include "optnoise/lib/privacy/internal/question.h"
#include "optnoise/lib/privacy/internal/term.h"

namespace optnoise::internal::accounting {

struct Composition {
  std::vector<Term> terms;
  std::vector<Direction> directions;  // A guarantee must hold in each.
  double tolerance = 0;               // The relative gap between the bounds at which to stop.
  double work = 0;                    // For one question: points, summed over convolutions.
  bool attained = true;  // False if a term promises less than its event: lower bounds are then 0.

  // The chance that some release has an infinite loss. Where the question's delta falls between
  // the bounds, a few terms are multiplied exactly to settle it.
  Bounds InfiniteMass(Direction direction) const;
  Bounds InfiniteMass(Direction direction, Question question) const;
  // The greatest finite loss, rounded up.
  double Top(Direction direction) const;
  // Positive if the terms are one Gaussian without sampling, which has closed forms.
  double GaussianMu() const;

  Bounds Answer(Question question) const;
  // An upper bound that rests on the terms' Rényi divergences alone.
  double MomentBound(Question question) const;
};

}  // namespace optnoise::internal::accounting
