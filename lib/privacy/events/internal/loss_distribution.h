// The privacy loss log(P / Q) of one release, as distributed under P.
//
// Every kind's pair is symmetric: swapping P and Q changes nothing.
#pragma once

#include <vector>

#include "optnoise/lib/numbers/internal/floating_point.h"

namespace optnoise::internal::accounting {

struct LossDistribution {
  // Below these, products would underflow. A smaller mu is raised, and a ramp gives way to atoms.
  static constexpr double kLeastMu = 1e-150;
  static constexpr double kLeastRamp = 1e-150;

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
  double known_gdp_mu = kInfinity;  // If a closed form is less than what `top` alone implies.
};

void AddAtom(LossDistribution& pair, double loss, double log_mass);
// Also adds the opposite loss, with the mass that symmetry gives it.
void AddMirroredAtoms(LossDistribution& pair, double loss, double log_mass);
// The losses epsilon, 0 and -epsilon, and an infinite one of mass delta.
LossDistribution ThreeLosses(double epsilon, double top_mass, double zero_mass, double delta);
// The least private pair that is (epsilon, delta)-DP (Kairouz, Oh and Viswanath 2015).
LossDistribution WorstPair(double epsilon, double delta);
// (e^epsilon - 1 + 2 delta) e^-epsilon. Cutting the tails of noise leaves the share
// (1 - e^-epsilon) over this of the mass, since moving one strip outward divides a tail by
// e^epsilon.
double CutNormaliser(double epsilon, double delta);

}  // namespace optnoise::internal::accounting
