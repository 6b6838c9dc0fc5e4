#include <iostream>

#include "optnoise/lib/support/status.h"
#include "optnoise/tools/cli/options/command.h"
#include "optnoise/tools/cli/output/report.h"
#include "optnoise/tools/cli/release/ledger_options.h"

namespace optnoise::cli {
namespace {

struct LedgerInitOptions : Options {
  InputFile file{this, "file", "The ledger", Option::kRequired};
  Single<Rational> epsilon{
      this, {"--epsilon", "E", "The total epsilon", Option::kRequired}, AsExact()};
  Single<Rational> delta{this, {"--delta", "D", "The total delta (default 0)"}, AsExact()};
};

struct LedgerShowOptions : Options {
  InputFile file{this, "file", "The ledger", Option::kRequired};
  ReportOptions report{this};
};

absl::Status RunLedgerInit(const LedgerInitOptions& options) {
  const std::string& path = *options.file;
  if (path == "-") return Invalid("a ledger is a file, so it cannot go to standard output");
  OPTNOISE_ASSIGN_OR_RETURN(const Budget total, ReadBudget(options.epsilon, options.delta));
  OPTNOISE_RETURN_IF_ERROR(Ledger::Create(path, total).status());
  std::cerr << "Created " << path << " with epsilon " << AmountToString(total.epsilon)
            << " and delta " << AmountToString(total.delta) << " to spend.\n";
  return absl::OkStatus();
}

// JSON has each amount as the nearest double, and as exact text. A table has the text alone.
void SetAmounts(const Budget& amounts, std::string_view suffix, bool json, Report& report) {
  for (const auto& [name, amount] :
       {std::pair("epsilon", &amounts.epsilon), std::pair("delta", &amounts.delta)}) {
    if (json) report.Set(Concat(name, suffix), ToDouble(*amount, Rounding::kNearest));
    report.Set(Concat(name, suffix, json ? "_exact" : ""), AmountToString(*amount));
  }
}

absl::Status RunLedgerShow(const LedgerShowOptions& options) {
  OPTNOISE_ASSIGN_OR_RETURN(const Ledger ledger, Ledger::Open(*options.file));
  OPTNOISE_ASSIGN_OR_RETURN(const LedgerStatement statement, ledger.Read());
  const bool json = options.report.json.given();
  Report report;
  SetAmounts(statement.total, "_total", json, report);
  SetAmounts(statement.spent, "_spent", json, report);
  SetAmounts(statement.left(), "_left", json, report);
  std::vector<Report> entries;
  for (const LedgerEntry& entry : statement.entries) {
    Report& row = entries.emplace_back();
    row.Set("time", entry.time).Set("label", entry.label).Set("mechanism", entry.mechanism);
    SetAmounts(entry.cost, "", json, row);
  }
  return PrintReport(report.Set("entries", entries), options.report);
}

}  // namespace

Command LedgerCommand() {
  const Command init = {
      .name = "init",
      .summary = "Create a ledger with a total budget",
      .details = "Amounts are decimals or fractions, and are kept exactly. No file is replaced.",
      .examples = {"optnoise ledger init budget.db --epsilon 3 --delta 1e-5"},
      .run = RunLedgerInit};
  const Command show = {.name = "show",
                        .summary = "Print what is spent, what is left, and every release",
                        .examples = {"optnoise ledger show budget.db"},
                        .run = RunLedgerShow};
  return {.name = "ledger",
          .summary = "Keep a privacy budget across releases",
          .details =
              "With --ledger FILE, 'add' and 'release' record their epsilon and delta on disk "
              "before they write anything, and exit with status 3 if too little is left.",
          .examples = {init.examples[0], show.examples[0]},
          .subcommands = {init, show}};
}

}  // namespace optnoise::cli
