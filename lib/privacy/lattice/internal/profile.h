// Reads epsilon, delta and an attacker's power from a composed lattice.
#pragma once

#include <vector>

#include "optnoise/lib/privacy/bounds.h"
#include "optnoise/lib/privacy/internal/question.h"
#include "optnoise/lib/privacy/lattice/internal/lattice.h"

namespace optnoise::internal::accounting {

// Every answer is valid. It is tight only near the tail that the lattice was tilted for.
class Profile {
 public:
  // `infinite` is the chance of an infinite loss, which the lattice leaves out.
  Profile(Lattice lattice, Bounds infinite);
  // Chernoff's bound alone, from an upper bound on log E[e^(tilt loss)] over the finite losses.
  static Profile FromCumulant(double tilt, double cumulant, Bounds infinite);

  Bounds Answer(Question question) const;
  double UpperDelta(double epsilon) const;
  // How much of the finite losses' delta is the allowance for round-off.
  double RoundOffShare(double epsilon) const;
  // About how much round-off takes from a lower bound near that epsilon.
  double RoundOffOfAttack(double epsilon) const;
  // At most `most` of the points, none below 0: where the upper bound on delta has its corners.
  std::vector<double> Corners(size_t most) const;

 private:
  // Rejecting from point j up: the least its power can be, and the most its false alarms.
  struct Attack {
    double log_power;
    double log_false_alarm;
  };

  Bounds Epsilon(double delta) const;
  Bounds Delta(double epsilon) const;
  Bounds Power(double false_alarm) const;
  Attack AttackAt(size_t j) const;
  double LogMassError(const TiltedMasses& side) const;
  double LogFiniteDelta(double epsilon) const;

  Lattice lattice_;  // Its weights are summed from the top, in the scale of the last one added.
  std::vector<double> delta_at_;  // In the same scale.
  Bounds infinite_;
  double log_error_ = 0;  // Of the most that the weights' errors add to delta at the top.
};

}  // namespace optnoise::internal::accounting
