// What a ledger holds, has spent and has left.
#pragma once

#include <cstdint>
#include <string_view>

#include "optnoise/lib/privacy/budget.h"

namespace optnoise {

// How charges add up. Both rules hold when each release is chosen after seeing earlier ones.
enum class LedgerRule {
  kEpsilon,   // Epsilons add up, and so do deltas.
  kGaussian,  // Squares of mu add up, and so do deltas, within a part of delta set aside.
};
std::string_view LedgerRuleName(LedgerRule rule);  // "epsilon" or "gaussian".

struct LedgerBalance {
  Budget total;  // The epsilon and delta that all releases together keep.
  Budget spent;  // The epsilon and delta that the charges so far amount to.

  // The same two in the terms that the rule adds up. Under kEpsilon they equal those above.
  Budget allowance;
  Budget used;

  int64_t releases = 1;  // How many equal shares the rule was chosen for.
  int64_t charges = 0;

  LedgerRule rule() const {
    return allowance.is_gaussian() ? LedgerRule::kGaussian : LedgerRule::kEpsilon;
  }
  // Under kGaussian, epsilon grows more slowly with each charge, so no single charge can take
  // this much: go by share_left.
  Budget left() const { return total - spent; }
  // An amount in the rule's terms, as a part of the allowance of epsilon or of mu squared.
  Rational ShareOf(const Budget& amount) const;
  Rational share_left() const { return 1 - ShareOf(used); }

  // Of the charges so far, as if they had been fixed in advance. If an answer could have led to
  // more spending, only allowance.guarantee() is sure.
  Guarantee guarantee() const { return used.guarantee(); }
};

}  // namespace optnoise
