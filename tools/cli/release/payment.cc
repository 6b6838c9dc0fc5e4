#include "optnoise/tools/cli/release/payment.h"

#include <limits>
#include <utility>

#include "optnoise/lib/support/status.h"

namespace optnoise::cli {

absl::StatusOr<Payment> Payment::From(const LedgerOptions& options,
                                      std::string_view default_label) {
  Payment payment;
  if (!options.ledger) {
    if (options.label) return Invalid("--label names an entry, so it needs --ledger");
    if (options.share)
      return Invalid("--share is a part of a ledger's budget, so it needs --ledger");
    return payment;
  }
  OPTNOISE_ASSIGN_OR_RETURN(const Ledger ledger, Ledger::Open(*options.ledger));
  if (options.share) {
    OPTNOISE_ASSIGN_OR_RETURN(payment.share_, ledger.Share(*options.share));
  }
  payment.ledger_ = ledger;
  payment.label_ = options.label.value_or(std::string(default_label));
  return payment;
}

absl::StatusOr<Budget> Payment::ReadBudget(const Single<Rational>& epsilon,
                                           const Single<Rational>& delta) const {
  if (share_) {
    if (!epsilon && !delta) return *share_;
    return Invalid("--share takes the place of --epsilon and --delta: give one or the other");
  }
  if (!epsilon) return Invalid("--epsilon is required, or --ledger with --share");
  return Budget{*epsilon, delta.value_or(0)};
}

absl::StatusOr<std::function<absl::Status()>> Payment::Rehearse(const Bill& bill) const {
  if (!ledger_) return std::function<absl::Status()>();
  OPTNOISE_RETURN_IF_ERROR(ledger_->CheckCharge(bill.cost, label_, bill.guarantee));
  return std::function([ledger = *ledger_, label = label_, bill] {
    return ledger.Charge(bill.cost, label, bill.mechanism, bill.guarantee);
  });
}

absl::StatusOr<Output> Payment::OpenOutput(const OutputFile& option, const Bill& bill) const {
  OPTNOISE_ASSIGN_OR_RETURN(Output output, Output::Open(option));
  OPTNOISE_RETURN_IF_ERROR(AddBill(output, bill));
  return output;
}

absl::StatusOr<OutputFolder> Payment::OpenFolder(const std::string& path, const Bill& bill) const {
  OPTNOISE_ASSIGN_OR_RETURN(OutputFolder folder, OutputFolder::Open(path));
  OPTNOISE_ASSIGN_OR_RETURN(auto charge, Rehearse(bill));
  folder.BeforeRelease(std::move(charge));
  return folder;
}

absl::StatusOr<Output> Payment::OpenUnbilledOutput(const OutputFile& option,
                                                   const Budget& budget) const {
  OPTNOISE_ASSIGN_OR_RETURN(Output output, Output::Open(option));
  if (!ledger_) return output;
  OPTNOISE_ASSIGN_OR_RETURN(const LedgerBalance balance, ledger_->Balance());
  Budget least = {.epsilon = budget.epsilon, .mu_squared = budget.mu_squared};
  if (balance.rule() == LedgerRule::kGaussian && !budget.is_gaussian()) {
    // The price of an epsilon depends on the noise, and only a share has a known one.
    least = {.mu_squared = ToRational(std::numeric_limits<float>::min())};
  }
  OPTNOISE_RETURN_IF_ERROR(ledger_->CheckCharge(least, label_));
  return output;
}

absl::Status Payment::AddBill(Output& output, const Bill& bill) const {
  OPTNOISE_ASSIGN_OR_RETURN(auto charge, Rehearse(bill));
  output.BeforeRelease(std::move(charge));
  return absl::OkStatus();
}

}  // namespace optnoise::cli
