#include <iostream>

#include "optnoise/lib/support/status.h"
#include "optnoise/tools/cli/release/ledger_options.h"
#include "optnoise/tools/cli/release/query_options.h"
#include "optnoise/tools/cli/release/raw_rows.h"
#include "optnoise/tools/cli/tables/csv_writer.h"
#include "optnoise/tools/cli/tables/table_format.h"

namespace optnoise::cli {
namespace {

absl::Status WriteReleasedTable(const Query& query, const ReleasedTable& table,
                                const Arguments& arguments, Output& output) {
  const bool grouped = arguments.Has("--group-by");
  CsvWriter csv(output);
  if (grouped) csv.Text(arguments.Text("--group-by"));
  for (const std::string& name : query.figure_names()) {
    csv.Text(name).Text(name + "_low").Text(name + "_high");
  }
  csv.EndRow();
  for (const ReleasedRow& row : table) {
    if (grouped) csv.Text(row.group);
    for (const Figure& figure : row.figures) {
      csv.Number(figure.value).Number(figure.low).Number(figure.high);
    }
    csv.EndRow();
  }
  return csv.Commit();
}

// Public parameters only.
void DescribeRelease(const Query& query, const Arguments& arguments) {
  std::cerr << "Released at epsilon " << AmountToString(query.cost().epsilon) << ", delta "
            << AmountToString(query.cost().delta) << " (" << query.mechanism() << ").\n";
  if (arguments.Has("--person") && !arguments.Has("--rows-per-group")) {
    std::cerr << "One row of a person counts in a group; --rows-per-group allows more.\n";
  }
  if (arguments.Has("--person") && arguments.Has("--group-by") &&
      !arguments.Has("--groups-per-person")) {
    std::cerr << "A person counts in one group; --groups-per-person allows more.\n";
  }
  if (const std::optional<GroupSelector>& selector = query.selector()) {
    std::cerr << "Groups of under " << selector->SureSize() << " people may be left out.\n";
  }
}

absl::Status RunRelease(const Arguments& arguments) {
  OPTNOISE_ASSIGN_OR_RETURN(QuerySpec spec, ReadQuerySpec(arguments));
  OPTNOISE_ASSIGN_OR_RETURN(const Query query, Query::Create(std::move(spec)));
  OPTNOISE_ASSIGN_OR_RETURN(const PendingCharge charge, PendingCharge::From(arguments, "release"));
  OPTNOISE_ASSIGN_OR_RETURN(Output output, Output::Open(arguments));
  charge.Guard(output, query.mechanism());
  OPTNOISE_ASSIGN_OR_RETURN(PartialResult totals, AccumulateFile(query, arguments));
  OPTNOISE_ASSIGN_OR_RETURN(const ReleasedTable table, query.Release(std::move(totals)));
  OPTNOISE_RETURN_IF_ERROR(WriteReleasedTable(query, table, arguments, output));
  DescribeRelease(query, arguments);
  return absl::OkStatus();
}

}  // namespace

Command ReleaseCommand() {
  return {
      .name = "release",
      .summary = "Turn raw rows into a private table of counts, sums and means",
      .details =
          "Protects each person, with all their rows. A person's rows beyond the two limits are "
          "dropped at random, values are clamped to their bounds, and the noise follows from "
          "those. Choose bounds, limits and the list of groups without looking at the data.\n\n"
          "Each figure comes with a 95% interval, in the columns that end in _low and _high. An "
          "empty or NaN value is left out of its sum and mean, and its row still counts. Error "
          "messages are for the holder of the data: only the table is private.",
      .examples = {"optnoise release visits.csv --person patient --count --mean minutes=0:120 \\\n"
                   "      --group-by clinic --groups clinics.csv --rows-per-group 3 --epsilon 1",
                   "optnoise release staff.csv --row-is-person --group-by title \\\n"
                   "      --sum pay=0:200000 --epsilon 1 --delta 1e-6 --ledger budget.db"},
      .options = Join({{{"file", "FILE", "The rows, or - for standard input", Option::kRequired}},
                       QueryOptions(),
                       LedgerOptions(),
                       TableOptions(),
                       OutputOptions()}),
      .run = RunRelease};
}

}  // namespace optnoise::cli
