// A part of a budget that may not know yet whether it will buy pure or Gaussian noise.
//
// Until it knows, each step is paid for twice: out of an epsilon and out of a mu squared, where
// mu-GDP implies (epsilon, delta)-privacy. That is (epsilon, delta)-private, though the steps
// decide the form. An outcome that ends in pure noise has a privacy loss within epsilon, so it adds
// nothing to delta. Every other outcome is also one of the mechanism that stops wherever this one
// turns to pure noise. That mechanism is mu-GDP, so together those outcomes add at most delta.
#pragma once

#include <absl/status/statusor.h>

#include "optnoise/lib/privacy/budget.h"
#include "optnoise/mechanisms/statistics/internal/allowance.h"

namespace optnoise::internal {

class Purse {
 public:
  Purse() = default;
  // An amount of 0 rules that form out.
  Purse(double epsilon, double mu) : epsilon_(epsilon), mu_(mu) {}
  // With whatever forms the budget has. The delta of a Gaussian budget is not touched.
  static absl::StatusOr<Purse> Of(const Budget& budget);

  bool allows(bool gaussian) const { return (gaussian ? mu_ : epsilon_) > 0; }
  Purse Only(bool gaussian) const { return gaussian ? Purse(0, mu_) : Purse(epsilon_, 0); }
  Purse Share(double fraction) const;
  Allowance Left(bool gaussian) const { return {gaussian, gaussian ? mu_ : epsilon_}; }

  // An epsilon by which to size small steps. A tenth of it is a tenth of the epsilon or less, and,
  // as a bounded range, under a tenth of mu squared.
  double Scale() const;
  // Each takes less than is left.
  void PayEpsilon(double epsilon) { Pay(epsilon, kMuPerEpsilon * epsilon); }
  void PayRange(double range) { Pay(range, kMuPerEpsilon / 2 * range); }

 private:
  void Pay(double epsilon, double mu);

  double epsilon_ = 0;
  double mu_ = 0;
};

}  // namespace optnoise::internal
