#include "optnoise/tools/cli/release/ledger_options.h"

#include "optnoise/lib/support/status.h"

namespace optnoise::cli {

Options LedgerOptions() {
  return {{"--ledger", "FILE", "Charge the whole epsilon and delta here before writing anything"},
          {"--label", "TEXT", "The ledger entry's label (default: the command and its file)"}};
}

absl::StatusOr<Budget> ReadBudget(const Arguments& arguments) {
  Budget budget;
  OPTNOISE_ASSIGN_OR_RETURN(budget.epsilon, arguments.Exact("--epsilon"));
  OPTNOISE_ASSIGN_OR_RETURN(budget.delta, arguments.Exact("--delta", Rational(0)));
  return budget;
}

absl::StatusOr<PendingCharge> PendingCharge::From(const Arguments& arguments,
                                                  std::string_view command) {
  PendingCharge charge;
  if (!arguments.Has("--ledger")) {
    if (arguments.Has("--label")) return Invalid("--label names an entry, so it needs --ledger");
    return charge;
  }
  OPTNOISE_ASSIGN_OR_RETURN(charge.cost_, ReadBudget(arguments));
  charge.label_ = arguments.Text("--label", Concat(command, ' ', arguments.Text("file")));
  OPTNOISE_ASSIGN_OR_RETURN(const Ledger ledger, Ledger::Open(arguments.Text("--ledger")));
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
