#include "optnoise/lib/privacy/accountant.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/privacy/internal/account.h"
#include "optnoise/lib/privacy/internal/curve.h"
#include "optnoise/lib/support/status.h"

namespace optnoise {

using internal::DefaultFloatingPoint;
using internal::kInfinity;

using internal::accounting::Account;
using internal::accounting::Question;

absl::StatusOr<Accountant> Accountant::Create(const std::vector<Guarantee>& events,
                                              double tolerance) {
  const DefaultFloatingPoint environment;
  if (!(tolerance >= 1e-9 && tolerance <= 0.5)) {
    return Invalid("the tolerance must be from 1e-9 to 0.5, not ", tolerance);
  }
  const Guarantee all = Guarantee::Composed(events);
  OPTNOISE_RETURN_IF_ERROR(all.Check());
  OPTNOISE_ASSIGN_OR_RETURN(Account account, Account::Of(all, tolerance));
  Accountant accountant;
  accountant.account_ = std::make_shared<const Account>(std::move(account));
  accountant.neighbours_ = all.neighbours();
  return accountant;
}

absl::StatusOr<Bounds> Accountant::Epsilon(double delta) const {
  const DefaultFloatingPoint environment;
  if (!(delta >= 0 && delta <= 1)) return Invalid("delta must be from 0 to 1, not ", delta);
  if (delta == 1) return Bounds();
  return account_->Answer({Question::Kind::kEpsilon, delta});
}

absl::StatusOr<EpsilonAtDelta> Accountant::EpsilonAtDecimal(double delta) const {
  // The two deltas, a rate and two products are rounded by 2^-52 at most, and so is each sum.
  constexpr double kDecimalAllowance = 1e-14;  // Those five roundings, and forty sums.
  const DefaultFloatingPoint environment;
  OPTNOISE_ASSIGN_OR_RETURN(Bounds epsilon, Epsilon(delta));
  if (std::isinf(epsilon.upper) && delta > 0) {
    OPTNOISE_ASSIGN_OR_RETURN(const Bounds own, Delta(kInfinity));
    if (own.upper > delta && own.upper < 1 && own.upper <= delta * (1 + kDecimalAllowance)) {
      delta = own.upper;
      OPTNOISE_ASSIGN_OR_RETURN(epsilon, Epsilon(delta));
    }
  }
  return EpsilonAtDelta{epsilon, delta};
}

absl::StatusOr<Bounds> Accountant::Delta(double epsilon) const {
  const DefaultFloatingPoint environment;
  if (!(epsilon >= 0)) return Invalid("epsilon must be at least 0, not ", epsilon);
  return account_->Answer({Question::Kind::kDelta, std::min(epsilon, 1e100)});
}

absl::StatusOr<Bounds> Accountant::Power(double false_alarm) const {
  const DefaultFloatingPoint environment;
  if (!(false_alarm >= 0 && false_alarm <= 1)) {
    return Invalid("the false-alarm rate must be from 0 to 1, not ", false_alarm);
  }
  return account_->Answer({Question::Kind::kPower, false_alarm});
}

double Accountant::TotalVariation() const { return Delta(0)->upper; }

TradeOff Accountant::Curve() const {
  const DefaultFloatingPoint environment;
  if (const double mu = account_->pairs.GaussianMu(); mu > 0) return {mu, neighbours_};
  return CurveOf(account_->pairs, neighbours_);
}

}  // namespace optnoise
