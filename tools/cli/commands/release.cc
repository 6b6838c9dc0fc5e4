#include <iostream>

#include "optnoise/lib/support/status.h"
#include "optnoise/tools/cli/options/command.h"
#include "optnoise/tools/cli/release/payment.h"
#include "optnoise/tools/cli/release/query_options.h"
#include "optnoise/tools/cli/release/raw_rows.h"
#include "optnoise/tools/cli/tables/csv_output.h"

namespace optnoise::cli {
namespace {

struct ReleaseOptions : Options {
  QueryOptions query{this};
  LedgerOptions ledger{this};
  OutputFile output = OutputOption(this);
};

absl::Status WriteReleasedTable(const Query& query, const ReleasedTable& table,
                                const QueryOptions& options, Output& output) {
  const bool grouped = options.group_by.given();
  CsvOutput csv(output);
  if (grouped) csv.Text(*options.group_by);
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
void DescribeRelease(const Query& query, const QueryOptions& options) {
  std::cerr << "Released at epsilon " << AmountToString(query.cost().epsilon) << ", delta "
            << AmountToString(query.cost().delta) << " (" << query.mechanism() << ").\n";
  if (options.person && !options.rows_per_group) {
    std::cerr << "One row of a person counts in a group; --rows-per-group allows more.\n";
  }
  if (options.person && options.group_by && !options.groups_per_person) {
    std::cerr << "A person counts in one group; --groups-per-person allows more.\n";
  }
}

absl::Status RunRelease(const ReleaseOptions& options) {
  OPTNOISE_ASSIGN_OR_RETURN(const Payment payment,
                            Payment::From(options.ledger, "release " + *options.query.file));
  OPTNOISE_ASSIGN_OR_RETURN(const Budget budget,
                            payment.ReadBudget(options.query.epsilon, options.query.delta));
  OPTNOISE_ASSIGN_OR_RETURN(QuerySpec spec, ReadQuerySpec(options.query, budget));
  OPTNOISE_ASSIGN_OR_RETURN(const Query query, Query::Create(std::move(spec)));
  OPTNOISE_ASSIGN_OR_RETURN(
      Output output,
      payment.OpenOutput(options.output, {query.cost(), std::string(query.mechanism())}));
  OPTNOISE_ASSIGN_OR_RETURN(PartialResult totals, AccumulateFile(query, options.query));
  OPTNOISE_ASSIGN_OR_RETURN(const ReleasedTable table, query.Release(std::move(totals)));
  OPTNOISE_RETURN_IF_ERROR(WriteReleasedTable(query, table, options.query, output));
  DescribeRelease(query, options.query);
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
      .run = RunRelease};
}

}  // namespace optnoise::cli
