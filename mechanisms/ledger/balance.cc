#include "optnoise/mechanisms/ledger/balance.h"

namespace optnoise {

std::string_view LedgerRuleName(LedgerRule rule) {
  return rule == LedgerRule::kGaussian ? "gaussian" : "epsilon";
}

Rational LedgerBalance::ShareOf(const Budget& amount) const {
  return allowance.is_gaussian() ? amount.mu_squared / allowance.mu_squared
                                 : amount.epsilon / allowance.epsilon;
}

}  // namespace optnoise
