#include "optnoise/tools/cli/release/ledger_options.h"

#include "optnoise/lib/support/status.h"

namespace optnoise::cli {

absl::StatusOr<Budget> ReadBudget(const Single<Rational>& epsilon, const Single<Rational>& delta) {
  if (!epsilon) return Invalid(epsilon.name(), " is required");
  return Budget{*epsilon, delta.value_or(0)};
}

absl::StatusOr<PendingCharge> PendingCharge::From(const LedgerOptions& options, const Budget& cost,
                                                  std::string_view default_label) {
  PendingCharge charge;
  if (!options.ledger) {
    if (options.label) return Invalid("--label names an entry, so it needs --ledger");
    return charge;
  }
  charge.cost_ = cost;
  charge.label_ = options.label.value_or(std::string(default_label));
  OPTNOISE_ASSIGN_OR_RETURN(const Ledger ledger, Ledger::Open(*options.ledger));
  OPTNOISE_RETURN_IF_ERROR(ledger.CheckCharge(charge.cost_, charge.label_));
  charge.ledger_ = ledger;
  return charge;
}

void PendingCharge::Guard(Output& output, std::string_view mechanism) const {
  if (!ledger_) return;
  output.BeforeRelease(
      [ledger = *ledger_, cost = cost_, label = label_, name = std::string(mechanism)] {
        return ledger.Charge(cost, label, name);
      });
}

}  // namespace optnoise::cli
