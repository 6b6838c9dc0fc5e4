// Answers one question in one direction, on finer lattices until its two bounds agree.
//
// Every profile gives valid bounds, and the best of them are kept. So nothing here can make an
// answer false: it only decides which lattice to try next.
#pragma once

#include <cstddef>
#include <vector>

#include "optnoise/lib/privacy/internal/composition.h"
#include "optnoise/lib/privacy/lattice/internal/profile.h"

namespace optnoise::internal::accounting {

class Refinement {
 public:
  Refinement(const Composition& composition, Question question, Direction direction);

  // Call one of these, once. This one stops early if the upper bound is at most `enough`.
  Bounds Answer(double enough);
  // Also gives the last two profiles: the finest lattice's is one of them.
  Bounds Answer(std::vector<Profile>& last_profiles);

 private:
  bool Asks(Question::Kind kind) const { return question_.kind == kind; }
  bool HasFiniteLosses() const { return infinite_.upper < 1 && !all_.terms.empty(); }
  double AllowedGap() const;
  bool Settled() const;
  size_t AffordablePoints(double work, size_t most) const;
  double TailToCut() const;  // Over all terms.

  void Refine();
  double ComposeOnLattice();  // Gives that lattice's own upper bound.
  double Consider(Profile profile);
  // Each of these prepares another lattice and says so, if that is likely to help.
  bool CutLessTail();
  bool ExtendPrecision();
  bool AddPoints(double upper);
  void FallBackOnChernoff();

  const Composition& all_;
  const Question question_;
  const Direction direction_;
  const Bounds infinite_;
  const Question finite_question_;
  double releases_ = 0;
  double convolutions_ = 0;  // That one lattice takes.
  double enough_ = 0;
  std::vector<Profile>* last_profiles_ = nullptr;

  Bounds best_;
  double previous_upper_ = kInfinity;
  double upper_round_off_ = 0;  // As a share of the answer.
  double lower_round_off_ = 0;
  double work_left_;

  // The next lattice.
  size_t points_ = 0;
  bool extended_ = false;
  double tilt_ = 0;
  double size_of_chance_;  // The probability that is given, or a guess at the one that is asked.
};

}  // namespace optnoise::internal::accounting
