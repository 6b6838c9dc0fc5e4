#include <absl/strings/str_format.h>

#include <algorithm>
#include <cstdio>

#include "optnoise/lib/support/status.h"
#include "optnoise/tools/cli/add/noisy_table.h"
#include "optnoise/tools/cli/noise/noise_options.h"
#include "optnoise/tools/cli/release/ledger_options.h"

namespace optnoise::cli {
namespace {

absl::StatusOr<CheckedTable> ReadTableToNoise(const Arguments& arguments, ValueType type) {
  OPTNOISE_ASSIGN_OR_RETURN(std::vector<std::string> columns, arguments.List("--column"));
  OPTNOISE_ASSIGN_OR_RETURN(const std::vector<std::string> kept, arguments.List("--keep"));
  const size_t noised = columns.size();
  columns.insert(columns.end(), kept.begin(), kept.end());
  OPTNOISE_ASSIGN_OR_RETURN(const TableFormat format, ReadTableFormat(arguments));
  OPTNOISE_ASSIGN_OR_RETURN(TableReader reader,
                            TableReader::Open(arguments.Text("file"), columns, format));
  return CheckTable(reader, noised, type);
}

template <Releasable T>
absl::Status AddNoiseToTable(const NoiseChoice& noise, const PendingCharge& charge,
                             CheckedTable& table, Output& output) {
  OPTNOISE_ASSIGN_OR_RETURN(const Mechanism<T> mechanism,
                            MakeMechanism<T>(noise.family, noise.request));
  charge.Guard(output, mechanism.plan().mechanism);
  OPTNOISE_RETURN_IF_ERROR(WriteNoisyTable(table, mechanism, output));
  const NoisePlan& plan = mechanism.plan();
  // A note that came only with large values would tell of them.
  absl::FPrintF(stderr,
                "Added %s noise to %d value%s at epsilon %.15g, delta %.15g. Each is within %g of "
                "the truth with 95%% confidence%s.\n",
                plan.mechanism, table.values, table.values == 1 ? "" : "s", plan.epsilon,
                plan.delta, plan.error().ErrorBar(0.95),
                std::is_integral_v<T> ? "" : ", before rounding to a double's 16 digits");
  return absl::OkStatus();
}

absl::Status RunAdd(const Arguments& arguments) {
  OPTNOISE_ASSIGN_OR_RETURN(NoiseChoice noise, ReadNoiseChoice(arguments, Data::kPrivate));
  OPTNOISE_ASSIGN_OR_RETURN(const PendingCharge charge, PendingCharge::From(arguments, "add"));
  OPTNOISE_ASSIGN_OR_RETURN(Output output, Output::Open(arguments));
  OPTNOISE_ASSIGN_OR_RETURN(CheckedTable table, ReadTableToNoise(arguments, noise.type));
  if (const int64_t stated = noise.request.dimension.value_or(table.values);
      stated != table.values) {
    return Invalid("--dimension is ", stated, ", but the table has ", table.values,
                   " values (rows times noised columns); leave it out to have it worked out");
  }
  if (table.total_line > 0 && noise.request.sensitivity.count() == 1) {
    return Invalid("line ", table.total_line,
                   " is labelled a total, so one person changes two values, not one; remove the "
                   "row, raise --values-per-person or, if it is no total, move it up");
  }
  noise.request.dimension = std::max<int64_t>(table.values, 1);
  return noise.type == ValueType::kInteger ? AddNoiseToTable<int64_t>(noise, charge, table, output)
                                           : AddNoiseToTable<double>(noise, charge, table, output);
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
      .options = Join({{{"file", "FILE", "The table, or - for standard input", Option::kRequired},
                        {"--column", "A[,B]", "The columns that get noise",
                         Option::kRequired | Option::kRepeated},
                        {"--keep", "C[,D]", "Public columns to copy", Option::kRepeated}},
                       NoiseOptions(Data::kPrivate),
                       LedgerOptions(),
                       TableOptions(),
                       OutputOptions()}),
      .run = RunAdd};
}

}  // namespace optnoise::cli
