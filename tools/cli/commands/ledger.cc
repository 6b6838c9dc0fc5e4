#include "optnoise/mechanisms/ledger/ledger.h"

#include <iostream>
#include <string>
#include <utility>
#include <vector>

#include "optnoise/lib/privacy/accountant.h"
#include "optnoise/lib/privacy/risk.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/tools/cli/options/command.h"
#include "optnoise/tools/cli/options/parsers.h"
#include "optnoise/tools/cli/output/report.h"

namespace optnoise::cli {
namespace {

struct LedgerInitOptions : Options {
  InputFile file{this, "file", "The ledger", Option::kRequired};
  Single<Rational> epsilon{
      this, {"--epsilon", "E", "The total epsilon", Option::kRequired}, AsExact()};
  Single<Rational> delta{this, {"--delta", "D", "The total delta (default 0)"}, AsExact()};
  Single<int64_t> releases{
      this,
      {"--releases", "K", "About how many equal shares will be spent (default: a few)"},
      AsCount(1, Ledger::kMostReleases)};
};

struct LedgerShowOptions : Options {
  InputFile file{this, "file", "The ledger", Option::kRequired};
  Flag balance{this, "--balance", "Leave the entries out, and do not read them"};
  ReportOptions report{this};
};

absl::Status RunLedgerInit(const LedgerInitOptions& options) {
  const std::string& path = *options.file;
  if (path == "-") return Invalid("a ledger is a file, so it cannot go to standard output");
  const Budget total = {*options.epsilon, options.delta.value_or(0)};
  OPTNOISE_ASSIGN_OR_RETURN(const Ledger ledger,
                            Ledger::Create(path, total, options.releases.value_or(1)));
  std::cerr << "Created " << path << " with epsilon " << AmountToString(total.epsilon)
            << " and delta " << AmountToString(total.delta) << " to spend.\n";
  if (!options.releases) return absl::OkStatus();
  OPTNOISE_ASSIGN_OR_RETURN(const LedgerBalance balance, ledger.Balance());
  std::cerr << "It adds up "
            << (balance.rule() == LedgerRule::kGaussian ? "Gaussian privacy" : "epsilons")
            << ". Give each release --share 1/" << balance.releases << ".\n";
  return absl::OkStatus();
}

// JSON has an amount as the nearest double, and as exact text. A table has the text, if it is
// short.
void SetAmount(const std::string& key, const Rational& amount, bool json, Report& report) {
  constexpr size_t kMostShownLength = 20;
  const std::string exact = AmountToString(amount);
  if (!json && exact.size() <= kMostShownLength) {
    report.Set(key, exact);
    return;
  }
  report.Set(key, ToDouble(amount, Rounding::kNearest));
  if (json) report.Set(key + "_exact", exact);
}

absl::Status SetRisk(std::string_view suffix, const Guarantee& guarantee, bool json,
                     Report& report) {
  constexpr double kFalseAlarm = 0.05;
  // Beyond the accountant's range, an attacker is as good as certain.
  const Guarantee within_range = guarantee.Check().ok() ? guarantee : Guarantee::Dp(0, 1);
  OPTNOISE_ASSIGN_OR_RETURN(const std::string words, DescribeRisk(within_range));
  report.Set(Concat("risk", suffix), words);
  if (!json) return absl::OkStatus();
  OPTNOISE_ASSIGN_OR_RETURN(const Accountant accountant, Accountant::Create({within_range}));
  OPTNOISE_ASSIGN_OR_RETURN(const Bounds power, accountant.Power(kFalseAlarm));
  report.Set(Concat("attacker_power", suffix), power.upper);
  return absl::OkStatus();
}

absl::StatusOr<Report> ReportBalance(const LedgerBalance& balance, bool json) {
  Report report;
  report.Set("rule", LedgerRuleName(balance.rule()));
  report.Set("releases", balance.releases).Set("charges", balance.charges);
  SetAmount("share_left", balance.share_left(), json, report);
  for (const auto& [suffix, amounts] :
       {std::pair("_total", balance.total), std::pair("_spent", balance.spent),
        std::pair("_left", balance.left())}) {
    SetAmount(Concat("epsilon", suffix), amounts.epsilon, json, report);
    SetAmount(Concat("delta", suffix), amounts.delta, json, report);
  }
  if (balance.rule() == LedgerRule::kGaussian) {
    SetAmount("mu_squared_total", balance.allowance.mu_squared, json, report);
    SetAmount("mu_squared_spent", balance.used.mu_squared, json, report);
    SetAmount("mu_squared_left", (balance.allowance - balance.used).mu_squared, json, report);
  }
  OPTNOISE_RETURN_IF_ERROR(SetRisk("", balance.guarantee(), json, report));
  OPTNOISE_RETURN_IF_ERROR(SetRisk("_at_total", balance.allowance.guarantee(), json, report));
  return report;
}

Report ReportEntry(const LedgerEntry& entry, const LedgerBalance& balance, bool json) {
  const bool gaussian = balance.rule() == LedgerRule::kGaussian;
  Report row;
  row.Set("time", entry.time).Set("label", entry.label).Set("mechanism", entry.mechanism);
  SetAmount("share", balance.ShareOf(entry.cost), json, row);
  if (json || !gaussian) SetAmount("epsilon", entry.cost.epsilon, json, row);
  if (gaussian) SetAmount("mu_squared", entry.cost.mu_squared, json, row);
  SetAmount("delta", entry.cost.delta, json, row);
  return row.Set("guarantee", entry.guarantee);
}

absl::Status RunLedgerShow(const LedgerShowOptions& options) {
  OPTNOISE_ASSIGN_OR_RETURN(const Ledger ledger, Ledger::Open(*options.file));
  const bool json = options.report.json.given();
  if (options.balance) {
    OPTNOISE_ASSIGN_OR_RETURN(const LedgerBalance balance, ledger.Balance());
    OPTNOISE_ASSIGN_OR_RETURN(const Report report, ReportBalance(balance, json));
    return PrintReport(report, options.report);
  }
  OPTNOISE_ASSIGN_OR_RETURN(const LedgerStatement statement, ledger.Read());
  OPTNOISE_ASSIGN_OR_RETURN(Report report, ReportBalance(statement, json));
  std::vector<Report> entries;
  entries.reserve(statement.entries.size());
  for (const LedgerEntry& entry : statement.entries) {
    entries.push_back(ReportEntry(entry, statement, json));
  }
  return PrintReport(report.Set("entries", entries), options.report);
}

}  // namespace

Command LedgerCommand() {
  const Command init = {
      .name = "init",
      .summary = "Create a ledger with a total budget",
      .details =
          "Amounts are decimals or fractions, and are kept exactly. No file is replaced.\n\n"
          "With --releases and a delta, the ledger adds up Gaussian privacy in place of epsilons "
          "if that gives each share less noise. Either way, each release may be chosen after "
          "seeing the earlier ones.",
      .examples = {"optnoise ledger init budget.db --epsilon 1 --delta 1e-6 --releases 50"},
      .run = RunLedgerInit};
  const Command show = {.name = "show",
                        .summary = "Print what is left, what an attacker can do, and every release",
                        .examples = {"optnoise ledger show budget.db"},
                        .run = RunLedgerShow};
  return {.name = "ledger",
          .summary = "Keep a privacy budget across releases",
          .details =
              "With --ledger FILE, 'add', 'release' and 'publish' record their cost on disk before "
              "they write anything, and exit with status 3 if too little is left.",
          .examples = {init.examples[0], show.examples[0]},
          .subcommands = {init, show}};
}

}  // namespace optnoise::cli
