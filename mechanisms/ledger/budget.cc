#include "optnoise/mechanisms/ledger/budget.h"

#include <cmath>

#include "optnoise/lib/numbers/floating_point.h"
#include "optnoise/lib/support/status.h"

namespace optnoise {
namespace {

absl::StatusOr<Rational> ParseAmount(std::string_view name, std::string_view text) {
  absl::StatusOr<Rational> amount = ParseRational(text);
  if (amount.ok()) return amount;
  return Invalid(name, " must be a decimal or a fraction: ", amount.status().message());
}

}  // namespace

absl::StatusOr<Budget> Budget::Parse(std::string_view epsilon, std::string_view delta) {
  Budget budget;
  OPTNOISE_ASSIGN_OR_RETURN(budget.epsilon, ParseAmount("epsilon", epsilon));
  OPTNOISE_ASSIGN_OR_RETURN(budget.delta, ParseAmount("delta", delta));
  OPTNOISE_RETURN_IF_ERROR(budget.Check());
  return budget;
}

absl::Status Budget::Check() const {
  if (epsilon <= 0) return Invalid("epsilon must be above 0");
  if (std::isinf(ToDouble(epsilon, Rounding::kUp))) return Invalid("epsilon is too large");
  if (delta < 0 || delta >= 1) return Invalid("delta must be at least 0 and below 1");
  return absl::OkStatus();
}

std::string AmountToString(const Rational& amount) {
  const DefaultFloatingPoint floating_point;
  std::string decimal = Concat(ToDouble(amount, Rounding::kNearest));
  const absl::StatusOr<Rational> read_back = ParseRational(decimal);
  return read_back.ok() && *read_back == amount ? decimal : amount.str();
}

}  // namespace optnoise
