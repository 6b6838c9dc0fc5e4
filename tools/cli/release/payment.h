// Pays for a command's output from a ledger, and finds out before the work if that cannot be done.
//
//   OPTNOISE_ASSIGN_OR_RETURN(const Payment payment, Payment::From(options.ledger, "release
//   a.csv")); OPTNOISE_ASSIGN_OR_RETURN(const Budget budget, payment.ReadBudget(epsilon, delta));
//   ...  // Plan the release, from public parameters.
//   OPTNOISE_ASSIGN_OR_RETURN(Output output, payment.OpenOutput(options.output, {cost,
//   "laplace"}));
//   ...  // Read the rows, and write the result.
//   return output.Commit();  // Charges once the result is whole and has room, and then delivers
//   it.
//
// Without --ledger it charges nothing.
#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "optnoise/mechanisms/ledger/ledger.h"
#include "optnoise/tools/cli/files/output_folder.h"
#include "optnoise/tools/cli/options/parsers.h"
#include "optnoise/tools/cli/output/output.h"

namespace optnoise::cli {

struct LedgerOptions : Options {
  using Options::Options;

  InputFile ledger{this, "--ledger", "Charge the run here before writing anything"};
  Single<Rational> share{
      this,
      {"--share", "S",
       "Spend this part of the ledger's whole budget, in place of epsilon and delta"},
      AsExact()};
  Single<std::string> label{
      this,
      {"--label", "TEXT", "The ledger entry's label (default: the command and its file)"},
      AsText()};
};

// As Ledger::Charge takes them.
struct Bill {
  Budget cost;
  std::string mechanism;
  std::optional<Guarantee> guarantee = {};
};

class Payment {
 public:
  // Refuses a ledger that is missing or damaged.
  static absl::StatusOr<Payment> From(const LedgerOptions& options, std::string_view default_label);

  // What --share buys, if it was given.
  const std::optional<Budget>& share() const { return share_; }
  // That, or else --epsilon and --delta exactly as typed.
  absl::StatusOr<Budget> ReadBudget(const Single<Rational>& epsilon,
                                    const Single<Rational>& delta) const;

  // Each rehearses the charge and opens the output. No readable byte then leaves the output until
  // the charge is on disk.
  absl::StatusOr<Output> OpenOutput(const OutputFile& option, const Bill& bill) const;
  absl::StatusOr<OutputFolder> OpenFolder(const std::string& path, const Bill& bill) const;

  // OpenOutput in two steps, for noise that depends on the size of the table. The first rehearses
  // the least that any noise within the budget can cost.
  absl::StatusOr<Output> OpenUnbilledOutput(const OutputFile& option, const Budget& budget) const;
  absl::Status AddBill(Output& output, const Bill& bill) const;

 private:
  // What makes the charge, once it is rehearsed. Empty without a ledger.
  absl::StatusOr<std::function<absl::Status()>> Rehearse(const Bill& bill) const;

  std::optional<Ledger> ledger_;
  std::optional<Budget> share_;
  std::string label_;
};

}  // namespace optnoise::cli
