#include "optnoise/mechanisms/ledger/balance.h"

namespace optnoise {

std::string_view LedgerRuleName(LedgerRule rule) {
  return rule == LedgerRule::kGaussian ? "gaussian" : "epsilon";
}

Rational LedgerBalance::share_left() const {
  return 1 - (allowance.is_gaussian() ? used.mu_squared / allowance.mu_squared
                                      : used.epsilon / allowance.epsilon);
}

}  // namespace optnoise
