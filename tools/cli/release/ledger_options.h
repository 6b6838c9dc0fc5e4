// Pays for a command's output from a ledger.
#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <string>
#include <string_view>

#include "optnoise/mechanisms/ledger/ledger.h"
#include "optnoise/tools/cli/output/output.h"

namespace optnoise::cli {

Options LedgerOptions();  // --ledger and --label

// --epsilon and --delta, exactly as typed.
absl::StatusOr<Budget> ReadBudget(const Arguments& arguments);

class PendingCharge {
 public:
  // Call it before the long work: it refuses a bad ledger, and a cost that is already too high.
  // Without --ledger, the result charges nothing.
  static absl::StatusOr<PendingCharge> From(const Arguments& arguments, std::string_view command);

  // No readable byte then leaves the output until the charge is on disk.
  void Guard(Output& output, std::string_view mechanism) const;

 private:
  std::optional<Ledger> ledger_;
  Budget cost_;
  std::string label_;
};

}  // namespace optnoise::cli
