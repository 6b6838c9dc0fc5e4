#include <cstdio>

#include "optnoise/lib/support/status.h"
#include "optnoise/lib/tables/csv/totals_check.h"
#include "optnoise/mechanisms/response/estimation.h"
#include "optnoise/tools/cli/options/command.h"
#include "optnoise/tools/cli/options/table_options.h"
#include "optnoise/tools/cli/output/report.h"
#include "optnoise/tools/cli/surveys/survey_options.h"
#include "optnoise/tools/cli/tables/table_input.h"

namespace optnoise::cli {
namespace {

struct EstimateOptions : Options {
  InputFiles file{this, "file", "The reports, or - for standard input"};
  Single<std::string> column{this, {"--column", "A", "The column of reports"}, AsSurveyColumn()};
  SurveyOptions survey{this};
  Single<double> confidence{
      this, {"--confidence", "P", "Of each interval (default 0.95)"}, AsNumber(Rounding::kNearest)};
  Single<double> margin{
      this,
      {"--margin", "M", "Say how many people give intervals of +-M; needs no file"},
      AsNumber(Rounding::kNearest)};
  Repeated<std::string> keep{
      this,
      {"--keep", "C[,D]", "Unused, so that the options of 'respond' can be reused"},
      AsText()};
  TableOptions table{this};
  ReportOptions report{this};
};

absl::Status CountReports(TableReader& table, const Categories& categories, ReportCounts& counts) {
  std::vector<int32_t> report;
  const bool can_be_empty = counts.protocol().kind() == Protocol::kUnary;
  if (can_be_empty) table.KeepQuotedEmptyRows();
  bool quotes_empty_reports = false;
  TotalsCheck totals(TotalsCheck::Rows::kRaw, table, {0});
  while (table.Next()) {
    OPTNOISE_RETURN_IF_ERROR(totals.See());
    const std::string_view text = table.Text(0);
    absl::Status status = categories.ReadReport(text, report);
    // 'respond' puts an apostrophe before text that a spreadsheet would run.
    if (!status.ok() && text.starts_with('\''))
      status = categories.ReadReport(text.substr(1), report);
    if (status.ok()) status = counts.Add(report);
    if (!status.ok()) return table.CellError(0, Concat(status.message()));
    quotes_empty_reports |= report.empty() && table.IsQuotedEmpty(0);
  }
  OPTNOISE_RETURN_IF_ERROR(table.status());
  OPTNOISE_RETURN_IF_ERROR(totals.Finish());
  // A spreadsheet drops the quotes of "". Leaving those people out would raise every share.
  if (can_be_empty && table.skipped_rows() > 0 && !quotes_empty_reports) {
    return Invalid(table.name(),
                   " has blank lines or empty rows, which could be empty unary reports: write each "
                   "of those as "
                   "\"\", and remove any other");
  }
  return absl::OkStatus();
}

absl::Status AddShares(const EstimateOptions& options, const Categories& categories,
                       const ResponseProtocol& protocol, double confidence, Report& report) {
  if (!options.column) return Invalid("--column must name the one column of this question");
  ReportCounts counts(protocol);
  for (const std::string& path : *options.file) {
    OPTNOISE_ASSIGN_OR_RETURN(TableReader table,
                              OpenTable(path, {*options.column}, options.table.format()));
    OPTNOISE_RETURN_IF_ERROR(CountReports(table, categories, counts));
  }
  OPTNOISE_ASSIGN_OR_RETURN(const std::vector<ShareEstimate> shares,
                            EstimateShares(counts, confidence));
  std::vector<Report> rows(shares.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    rows[i].Set("category", categories.names()[i]).Set("share", shares[i].share);
    rows[i].Set("low", shares[i].low).Set("high", shares[i].high);
    rows[i].Set("projected", shares[i].projected);
  }
  const bool plausible = CountsArePlausible(counts);
  if (!plausible) {
    std::fputs(
        "Warning: this protocol and epsilon almost never give these counts. Check that the file "
        "holds reports and not raw answers, and that the options are those given to 'respond'.\n",
        stderr);
  }
  report.Set("reports", counts.reports()).Set("plausible", plausible).Set("rows", rows);
  return absl::OkStatus();
}

absl::Status RunEstimate(const EstimateOptions& options) {
  if (!options.file && !options.margin) {
    return Invalid("give a FILE of reports, or --margin to plan a survey");
  }
  OPTNOISE_ASSIGN_OR_RETURN(const SurveyQuestion survey, options.survey.Read());
  OPTNOISE_ASSIGN_OR_RETURN(const ResponseProtocol protocol,
                            ResponseProtocol::Make(survey.request));
  const double confidence = options.confidence.value_or(0.95);
  OPTNOISE_ASSIGN_OR_RETURN(Output output, Output::Open(options.report.output));
  Report report;
  report.Set("protocol", ProtocolName(protocol.kind())).Set("epsilon", protocol.epsilon());
  if (protocol.kind() == Protocol::kSubset) report.Set("set_size", protocol.set_size());
  report.Set("confidence", confidence);
  if (options.margin) {
    OPTNOISE_ASSIGN_OR_RETURN(const int64_t people,
                              RespondentsNeeded(protocol, *options.margin, confidence));
    report.Set("respondents_needed", people);
  }
  if (options.file) {
    OPTNOISE_RETURN_IF_ERROR(AddShares(options, survey.categories, protocol, confidence, report));
  }
  return PrintReport(report, options.report, output);
}

}  // namespace

Command EstimateCommand() {
  return {
      .name = "estimate",
      .summary = "Estimate each category's share from randomized reports",
      .details =
          "Give the same categories, epsilon and protocol as to 'respond'. 'share' is unbiased, so "
          "it can fall outside 0 to 1, and 'low' to 'high' is its confidence interval. 'projected' "
          "is the nearest set of valid shares. Several files count as one survey.",
      .examples = {"optnoise estimate reports.csv --column smokes --categories yes,no --epsilon 1",
                   "optnoise estimate --categories yes,no --epsilon 1 --margin 0.02"},
      .run = RunEstimate};
}

}  // namespace optnoise::cli
