// Pays for a command's output from a ledger.
#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <string>
#include <string_view>

#include "optnoise/mechanisms/ledger/ledger.h"
#include "optnoise/tools/cli/options/parsers.h"
#include "optnoise/tools/cli/output/output.h"

namespace optnoise::cli {

struct LedgerOptions : Options {
  using Options::Options;

  InputFile ledger{this, "--ledger",
                   "Charge the whole epsilon and delta here before writing anything"};
  Single<std::string> label{
      this,
      {"--label", "TEXT", "The ledger entry's label (default: the command and its file)"},
      AsText()};
};

// --epsilon and --delta, exactly as typed.
absl::StatusOr<Budget> ReadBudget(const Single<Rational>& epsilon, const Single<Rational>& delta);

class PendingCharge {
 public:
  // Call it before the long work: it refuses a bad ledger, and a cost that is already too high.
  // Without --ledger, the result charges nothing.
  static absl::StatusOr<PendingCharge> From(const LedgerOptions& options, const Budget& cost,
                                            std::string_view default_label);

  // No readable byte then leaves the output until the charge is on disk.
  void Guard(Output& output, std::string_view mechanism) const;

 private:
  std::optional<Ledger> ledger_;
  Budget cost_;
  std::string label_;
};

}  // namespace optnoise::cli
