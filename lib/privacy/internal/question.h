// What the accountant is asked, and what can be answered without composing.
#pragma once

#include "optnoise/lib/privacy/bounds.h"

namespace optnoise::internal::accounting {

struct Question {
  enum class Kind { kEpsilon, kDelta, kPower };

  // `infinite` is the chance of an infinite loss, and no finite loss is above `top`.
  Bounds PlainAnswer(Bounds infinite, double top) const;
  Bounds GaussianAnswer(double mu) const;
  // The same question about the finite losses alone. It only guides the choice of a tilt.
  Question AboutFiniteLosses(Bounds infinite) const;

  Kind kind;
  double given;  // Delta, epsilon or the false-alarm rate.
};

}  // namespace optnoise::internal::accounting
