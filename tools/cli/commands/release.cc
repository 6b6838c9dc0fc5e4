#include <string>
#include <utility>
#include <vector>

#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/queries/query.h"
#include "optnoise/tools/cli/options/command.h"
#include "optnoise/tools/cli/output/messages.h"
#include "optnoise/tools/cli/release/payment.h"
#include "optnoise/tools/cli/release/query_options.h"
#include "optnoise/tools/cli/release/query_reports.h"
#include "optnoise/tools/cli/release/released_rows.h"
#include "optnoise/tools/cli/tables/csv_output.h"
#include "optnoise/tools/cli/tables/table_input.h"

namespace optnoise::cli {
namespace {

struct ReleaseOptions : Options {
  QueryOptions query{this};
  LedgerOptions ledger{this};
  Flag dry_run{this, "--dry-run", "Read no rows and charge nothing: say what errors to expect"};
  Flag check{this, "--check",
             "Read the rows, but charge and release nothing: tell their holder what was read"};
  Flag json{this, "--json", "Print the report of --dry-run or --check as one JSON object"};
  OutputFile output = OutputOption(this);
};

absl::Status CheckReleaseMode(const ReleaseOptions& options) {
  if (options.dry_run && options.check) return Invalid("give --dry-run or --check, not both");
  if (options.json && !options.dry_run && !options.check) {
    return Invalid("--json is for --dry-run and --check; the table is CSV");
  }
  if (!options.query.file && !options.dry_run) {
    return Invalid("give the file of rows, or - for standard input");
  }
  return absl::OkStatus();
}

absl::StatusOr<PartialResult> ReadRawRows(const Query& query, const QueryOptions& options) {
  OPTNOISE_ASSIGN_OR_RETURN(CsvSource source,
                            OpenTableSource(*options.file, options.table.format()));
  return query.Read(source);
}

std::vector<std::string> Reworded(std::vector<std::string> sentences) {
  for (std::string& sentence : sentences) sentence = WithQueryOptionNames(sentence);
  return sentences;
}

absl::Status PrintForecast(const Query& query, const ReleaseOptions& options) {
  OPTNOISE_ASSIGN_OR_RETURN(const QueryForecast forecast, query.Forecast());
  return PrintWithSentences(ForecastReport(query.cost(), query.mechanism(), forecast), "notes",
                            Reworded(forecast.notes), options.json.given());
}

absl::Status PrintReading(const Query& query, const ReleaseOptions& options) {
  OPTNOISE_ASSIGN_OR_RETURN(const PartialResult totals, ReadRawRows(query, options.query));
  OPTNOISE_ASSIGN_OR_RETURN(const ReadingReport reading, totals.Report());
  return PrintWithSentences(CheckReport(reading), "notices", Reworded(reading.notices),
                            options.json.given());
}

absl::Status ReleaseTable(const Query& query, const Payment& payment,
                          const ReleaseOptions& options) {
  OPTNOISE_ASSIGN_OR_RETURN(
      Output output,
      payment.OpenOutput(options.output, {query.cost(), query.mechanism(), query.guarantee()}));
  OPTNOISE_ASSIGN_OR_RETURN(PartialResult totals, ReadRawRows(query, options.query));
  OPTNOISE_ASSIGN_OR_RETURN(const ReadingReport reading, totals.Report());
  OPTNOISE_ASSIGN_OR_RETURN(const ReleasedTable table, query.Release(std::move(totals)));
  CsvOutput csv(output);
  WriteReleasedRows(csv, query.group_columns(), query.figure_names(), table,
                    options.query.intervals.value_or(true));
  OPTNOISE_RETURN_IF_ERROR(csv.Commit());
  // The notes are part of the release, so they too wait for the charge.
  PrintNotice(Concat("Released at ", CostText(query.cost()), " (", query.mechanism(), ")."));
  for (const std::string& note : Reworded(table.notes)) PrintNotice(note);
  for (const std::string& notice : Reworded(reading.notices)) {
    PrintNotice("Not for publication: " + notice);
  }
  return absl::OkStatus();
}

absl::Status RunQuery(const ReleaseOptions& options) {
  const QueryOptions& asked = options.query;
  OPTNOISE_RETURN_IF_ERROR(CheckReleaseMode(options));
  OPTNOISE_ASSIGN_OR_RETURN(const Payment payment,
                            Payment::From(options.ledger, "release " + asked.file.value_or("")));
  OPTNOISE_ASSIGN_OR_RETURN(const Budget budget, payment.ReadBudget(asked.epsilon, asked.delta));
  OPTNOISE_ASSIGN_OR_RETURN(QuerySpec spec, ReadQuerySpec(asked, budget));
  OPTNOISE_ASSIGN_OR_RETURN(const Query query, Query::Create(std::move(spec)));
  if (options.dry_run) return PrintForecast(query, options);
  return options.check ? PrintReading(query, options) : ReleaseTable(query, payment, options);
}

absl::Status RunRelease(const ReleaseOptions& options) {
  const absl::Status status = RunQuery(options);
  return {status.code(), WithQueryOptionNames(Concat(status.message()))};
}

}  // namespace

Command ReleaseCommand() {
  return {
      .name = "release",
      .summary = "Turn raw rows into a private table of counts, sums, means and quantiles",
      .details =
          "Protects each person, with all their rows. Limits and bounds that you leave out are "
          "chosen privately, within the same budget. Choose any that you give, and every list of "
          "groups, without looking at the data.\n\n"
          "Each figure comes with a 95% interval, in the columns that end in _low and _high, and "
          "is "
          "empty if the data cannot support it. An empty or NaN value is left out of its column's "
          "figures, and its row still counts. Errors, notices and --check are for the holder of "
          "the data: publish only the table.",
      .examples = {"optnoise release visits.csv --person patient --group-by clinic \\\n"
                   "      --count --mean minutes --epsilon 1 --delta 1e-6",
                   "optnoise release staff.csv --row-is-person --group-by site,age \\\n"
                   "      --values site=North,South --bins age=18,40,65,inf \\\n"
                   "      --median pay=0:200000 --ledger budget.db --share 1/50"},
      .run = RunRelease};
}

}  // namespace optnoise::cli
