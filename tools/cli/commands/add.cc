#include <absl/strings/str_format.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "optnoise/lib/support/status.h"
#include "optnoise/tools/cli/add/noisy_table.h"
#include "optnoise/tools/cli/noise/noise_options.h"
#include "optnoise/tools/cli/options/command.h"
#include "optnoise/tools/cli/options/table_options.h"
#include "optnoise/tools/cli/output/messages.h"
#include "optnoise/tools/cli/release/payment.h"
#include "optnoise/tools/cli/tables/table_input.h"

namespace optnoise::cli {
namespace {

struct AddOptions : Options {
  InputFile file{this, "file", "The table, or - for standard input", Option::kRequired};
  List<std::string> columns{
      this, {"--column", "A[,B]", "The columns that get noise", Option::kRequired}, AsText()};
  List<std::string> keep{this, {"--keep", "C[,D]", "Public columns to copy"}, AsText()};
  Single<Rational> epsilon = EpsilonOption(this);
  NoiseOptions noise{this, DataRead::kPrivate, &table};
  LedgerOptions ledger{this};
  TableOptions table{this};
  OutputFile output = OutputOption(this);
};

absl::StatusOr<AskedNoise> ReadNoiseWithin(const Budget& budget, const AddOptions& options) {
  if (!options.ledger.share) return options.noise.Read(options.epsilon);
  OPTNOISE_ASSIGN_OR_RETURN(AskedNoise noise, options.noise.ReadWithoutEpsilon());
  if (budget.is_gaussian()) {
    noise.request.mu = budget.MuDown();
  } else {
    noise.request.epsilon = budget.EpsilonDown();
    noise.request.delta = budget.DeltaDown();
  }
  return noise;
}

absl::StatusOr<CheckedTable> ReadTableToNoise(const AddOptions& options, ValueType type) {
  std::vector<std::string> columns = *options.columns;
  const size_t noised = columns.size();
  columns.insert(columns.end(), options.keep->begin(), options.keep->end());
  OPTNOISE_ASSIGN_OR_RETURN(TableReader reader,
                            OpenTable(*options.file, columns, options.table.format()));
  return CheckTable(reader, noised, type);
}

// Someone who states two values for each column may have counted the row of totals.
absl::Status CheckTotals(const AddOptions& options, const CheckedTable& table) {
  if (table.labelled_total.ok()) {
    if (table.totals_notice) PrintNotice(*table.totals_notice);
    return absl::OkStatus();
  }
  if (std::cmp_less(options.noise.values_per_person.value_or(1), 2 * table.noised)) {
    return table.labelled_total;
  }
  PrintNotice("A row is labelled a total, so --values-per-person must count its cells too.");
  return absl::OkStatus();
}

template <Releasable T>
absl::Status AddNoiseToTable(const AskedNoise& noise, Budget budget, const Payment& payment,
                             CheckedTable& table, Output& output) {
  OPTNOISE_ASSIGN_OR_RETURN(const Mechanism<T> mechanism,
                            MakeMechanism<T>(noise.family, noise.request));
  const NoisePlan& plan = mechanism.plan();
  if (plan.delta == 0) budget.delta = 0;
  OPTNOISE_RETURN_IF_ERROR(payment.AddBill(output, {budget, plan.mechanism, plan.guarantee}));
  OPTNOISE_RETURN_IF_ERROR(WriteNoisyTable(table, mechanism, output));
  const std::string used =
      plan.mu > 0 ? absl::StrFormat("mu %.15g", plan.mu)
                  : absl::StrFormat("epsilon %.15g, delta %.15g", plan.epsilon, plan.delta);
  // A note that came only with large values would tell of them.
  absl::FPrintF(stderr,
                "Added %s noise to %d value%s at %s. Each is within %g of "
                "the truth with 95%% confidence%s.\n",
                plan.mechanism, table.values, table.values == 1 ? "" : "s", used,
                plan.error().ErrorBar(0.95),
                std::is_integral_v<T> ? "" : ", before rounding to a double's 16 digits");
  return absl::OkStatus();
}

absl::Status RunAdd(const AddOptions& options) {
  if (options.ledger.ledger && options.noise.releases.value_or(1) > 1) {
    return Invalid(
        "--releases with --ledger would charge this run for all of them; give the number to "
        "'ledger init --releases', and spend --share 1/",
        *options.noise.releases, " each time");
  }
  OPTNOISE_ASSIGN_OR_RETURN(const Payment payment,
                            Payment::From(options.ledger, "add " + *options.file));
  OPTNOISE_ASSIGN_OR_RETURN(const Budget budget,
                            payment.ReadBudget(options.epsilon, options.noise.delta));
  OPTNOISE_ASSIGN_OR_RETURN(AskedNoise noise, ReadNoiseWithin(budget, options));
  OPTNOISE_ASSIGN_OR_RETURN(Output output, payment.OpenUnbilledOutput(options.output, budget));
  OPTNOISE_ASSIGN_OR_RETURN(CheckedTable table, ReadTableToNoise(options, noise.type));
  if (const int64_t stated = noise.request.dimension.value_or(table.values);
      stated != table.values) {
    return Invalid("--dimension is ", stated, ", but the table has ", table.values,
                   " values (rows times noised columns); leave it out to have it worked out");
  }
  OPTNOISE_RETURN_IF_ERROR(CheckTotals(options, table));
  noise.request.dimension = std::max<int64_t>(table.values, 1);
  return noise.type == ValueType::kInteger
             ? AddNoiseToTable<int64_t>(noise, budget, payment, table, output)
             : AddNoiseToTable<double>(noise, budget, payment, table, output);
}

}  // namespace

Command AddCommand() {
  return {
      .name = "add",
      .summary = "Add noise to the query results in a table",
      .details =
          "Writes the kept and the noised columns as CSV, in the file's order, and no others. All "
          "noised cells are one release, so the sensitivity covers them together. Nothing is "
          "written until the whole input has passed its checks.\n\n"
          "Only the noised cells are protected. The rows and the kept columns are published as "
          "they are, so use this on tables whose rows are public, such as one for each region. For "
          "rows that belong to people, use 'optnoise release'.",
      .examples = {"optnoise add payroll.csv --column payroll --keep department \\\n"
                   "      --epsilon 4 --sensitivity 200000 --values-per-person 1"},
      .run = RunAdd};
}

}  // namespace optnoise::cli
