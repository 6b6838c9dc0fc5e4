#include <cmath>
#include <string>
#include <vector>

#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/publication/publication.h"
#include "optnoise/tools/cli/options/command.h"
#include "optnoise/tools/cli/options/table_options.h"
#include "optnoise/tools/cli/output/messages.h"
#include "optnoise/tools/cli/output/report.h"
#include "optnoise/tools/cli/release/payment.h"
#include "optnoise/tools/cli/release/query_reports.h"
#include "optnoise/tools/cli/release/released_rows.h"
#include "optnoise/tools/cli/tables/table_input.h"
#include "optnoise/tools/report/publication_page.h"

namespace optnoise::cli {
namespace {

struct PublishOptions : Options {
  InputFile file{this, "file", "The rows, or - for standard input"};
  InputFile plan{this, "--plan", "The tables and their budget, in TOML", Option::kRequired};
  Single<std::string> folder{
      this,
      {"-o,--output", "FOLDER", "A new or empty folder for the tables and report.html"},
      AsText()};
  Flag dry_run{this, "--dry-run", "Read no rows, and say what error each table will have"};
  Flag check{this, "--check",
             "Read the rows, release nothing, and tell their holder what was used"};
  Flag json{this, "--json", "Print --dry-run or --check as one JSON object"};
  LedgerOptions ledger{this};
  TableOptions table{this};
};

absl::Status CheckPublishMode(const PublishOptions& options) {
  if (options.dry_run && options.check) return Invalid("give --dry-run or --check, not both");
  if (!options.file && !options.dry_run) return Invalid("name the file of rows, or give --dry-run");
  if (options.dry_run || options.check) return absl::OkStatus();
  if (options.json) return Invalid("--json goes with --dry-run or --check");
  return options.folder ? absl::OkStatus() : Invalid("name the folder for the tables with -o");
}

absl::Status PrintPublicationForecast(const Publication& publication, bool json) {
  OPTNOISE_ASSIGN_OR_RETURN(const PublicationForecast forecast, publication.Forecast());
  Report report = CostReport(publication.cost(), publication.mechanism());
  if (forecast.loss) report.Set("loss", *forecast.loss);
  if (forecast.loss && forecast.loss_of_even_split) {
    report.Set("loss_of_even_split", *forecast.loss_of_even_split);
    report.Set("gain", *forecast.loss_of_even_split / *forecast.loss);
  }
  if (forecast.loss && forecast.lower_bound) {
    report.Set("lower_bound", *forecast.lower_bound);
    report.Set("times_lower_bound", *forecast.loss / *forecast.lower_bound);
  }
  std::vector<Report> tables;
  std::vector<Report> figures;
  for (const TableForecast& table : forecast.tables) {
    tables.push_back(Report()
                         .Set("name", table.name)
                         .Set("cells", table.cells ? Report(*table.cells) : Report(std::nan("")))
                         .Set("variance", table.variance.value_or(std::nan(""))));
    for (const FigureForecast& figure : table.figures) {
      const Report own = FigureReport(figure);
      Report& row = figures.emplace_back().Set("table", table.name);
      for (size_t i = 0; i < own.keys().size(); ++i) row.Set(own.keys()[i], own.items()[i]);
    }
  }
  return PrintWithSentences(report.Set("tables", tables).Set("figures", figures), "notes",
                            forecast.notes, json);
}

absl::StatusOr<PublicationTotals> ReadTotals(const Publication& publication,
                                             const PublishOptions& options) {
  TableFormat format = options.table.format();
  format.totals_are_rows = publication.plan().totals_are_rows;
  OPTNOISE_ASSIGN_OR_RETURN(CsvSource source, OpenTableSource(*options.file, format));
  return publication.Read(source);
}

absl::Status PrintPublicationReading(const Publication& publication,
                                     const PublishOptions& options) {
  OPTNOISE_ASSIGN_OR_RETURN(const PublicationTotals totals, ReadTotals(publication, options));
  OPTNOISE_ASSIGN_OR_RETURN(const ReadingReport reading, totals.Report());
  return PrintWithSentences(CheckReport(reading), "notices", reading.notices, options.json.given());
}

absl::Status PublishFolder(const Publication& publication, const Payment& payment,
                           const PublishOptions& options) {
  const Bill bill = {publication.cost(), publication.mechanism(), publication.guarantee()};
  OPTNOISE_ASSIGN_OR_RETURN(OutputFolder folder, payment.OpenFolder(*options.folder, bill));
  OPTNOISE_ASSIGN_OR_RETURN(PublicationTotals totals, ReadTotals(publication, options));
  OPTNOISE_ASSIGN_OR_RETURN(const ReadingReport reading, totals.Report());
  OPTNOISE_ASSIGN_OR_RETURN(const PublishedTables published,
                            publication.Release(std::move(totals)));
  for (const PublishedTable& table : published.tables) {
    std::string text;
    CsvWriter csv([&text](std::string_view rows) { text += rows; });
    WriteReleasedRows(csv, table.group_columns, table.figure_names, table.rows,
                      publication.plan().intervals);
    csv.Flush();
    folder.Add(table.name + ".csv", std::move(text));
  }
  OPTNOISE_ASSIGN_OR_RETURN(std::string page, PublicationPage(publication, published));
  folder.Add("report.html", std::move(page));
  OPTNOISE_RETURN_IF_ERROR(folder.Commit());
  PrintNotice(Concat("Published ", *options.folder, " at ", CostText(bill.cost), " (",
                     bill.mechanism, ")."));
  for (const std::string& note : published.notes) PrintNotice(note);
  for (const std::string& notice : reading.notices) PrintNotice("Not for publication: " + notice);
  return absl::OkStatus();
}

absl::Status RunPublish(const PublishOptions& options) {
  OPTNOISE_RETURN_IF_ERROR(CheckPublishMode(options));
  OPTNOISE_ASSIGN_OR_RETURN(PublicationPlan plan, PublicationPlan::Read(*options.plan));
  OPTNOISE_ASSIGN_OR_RETURN(const Payment payment,
                            Payment::From(options.ledger, "publish " + *options.plan));
  plan.budget = payment.share().value_or(plan.budget);
  plan.totals_are_rows = plan.totals_are_rows || options.table.totals_are_rows;
  OPTNOISE_ASSIGN_OR_RETURN(const Publication publication, Publication::Create(std::move(plan)));
  if (options.dry_run) return PrintPublicationForecast(publication, options.json.given());
  return options.check ? PrintPublicationReading(publication, options)
                       : PublishFolder(publication, payment, options);
}

}  // namespace

Command PublishCommand() {
  return {.name = "publish",
          .summary = "Turn raw rows into a folder of private tables that add up",
          .details =
              "A plan in TOML gives the budget, the person, the public values of each column, and "
              "the tables. The rows are read once and charged once, and the noise is chosen for "
              "all tables together. Counts and sums have the same totals wherever they overlap.\n\n"
              "The folder has NAME.csv for each table, with columns as from release, and "
              "report.html for the people who receive them. It appears whole or not at all. "
              "--share replaces the plan's epsilon and delta.",
          .examples = {"optnoise publish --plan plan.toml --dry-run",
                       "optnoise publish visits.csv --plan plan.toml -o tables --ledger budget.db"},
          .run = RunPublish};
}

}  // namespace optnoise::cli
