// The privacy loss log(P / Q) of one release, as distributed under P.
//
// Every family's pair is symmetric: swapping P and Q changes nothing. To add a family, give it a
// Guarantee::Kind and a case in Describe.
#pragma once

#include <vector>

#include "optnoise/lib/privacy/guarantee.h"

namespace optnoise::accounting {

struct LossDistribution {
  struct Atom {
    double loss;
    double log_mass;
  };
  // Outcomes t in [0, 1] with loss top - t span and density exp(log_density - t decay). If `points`
  // is set, each of that many equal parts of [0, 1] is one outcome.
  struct Ramp {
    double top;
    double span;
    double log_density;
    double decay;
    double points = 0;
  };

  std::vector<Atom> atoms;
  std::vector<Ramp> ramps;
  double mu = 0;        // If positive, the loss is normal with mean mu^2 / 2 and variance mu^2.
  double infinite = 0;  // The mass of outcomes that Q never gives.
  double top = 0;       // No atom or ramp has a greater loss.
};

// Of a checked guarantee, leaving out its counts and rate. Losses are within 2^-47 top, and the
// logarithm m of a mass is within 2^-47 (8 + |m|).
LossDistribution Describe(const Guarantee& guarantee);

}  // namespace optnoise::accounting
