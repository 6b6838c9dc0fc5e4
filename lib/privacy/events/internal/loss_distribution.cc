#include "optnoise/lib/privacy/events/internal/loss_distribution.h"

#include <algorithm>
#include <cmath>

namespace optnoise::internal::accounting {

void AddAtom(LossDistribution& pair, double loss, double log_mass) {
  if (log_mass > -kInfinity) pair.atoms.push_back({loss, log_mass});
}

// Symmetry gives the loss -x the mass of x times e^-x.
void AddMirroredAtoms(LossDistribution& pair, double loss, double log_mass) {
  AddAtom(pair, loss, log_mass);
  AddAtom(pair, -loss, log_mass - loss);
  pair.top = std::max(pair.top, loss);
}

LossDistribution ThreeLosses(double epsilon, double top_mass, double zero_mass, double delta) {
  LossDistribution pair;
  pair.infinite = delta;
  AddMirroredAtoms(pair, epsilon, std::log(top_mass));
  AddAtom(pair, 0, std::log(zero_mass));
  return pair;
}

LossDistribution WorstPair(double epsilon, double delta) {
  const double truthful = 1 / (1 + std::exp(-epsilon));
  return ThreeLosses(epsilon, (1 - delta) * truthful, 0, delta);
}

double CutNormaliser(double epsilon, double delta) {
  return -std::expm1(-epsilon) + 2 * delta * std::exp(-epsilon);
}

}  // namespace optnoise::internal::accounting
