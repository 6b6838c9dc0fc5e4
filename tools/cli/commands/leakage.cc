#include <optional>

#include "optnoise/lib/information/event_leakage.h"
#include "optnoise/lib/information/joint_table.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/tools/cli/analysis/labelled_rows.h"
#include "optnoise/tools/cli/options/command.h"

namespace optnoise::cli {
namespace {

absl::StatusOr<Distribution> ParsePrior(std::string_view name, std::string_view text) {
  OPTNOISE_ASSIGN_OR_RETURN(const std::vector<std::string> items, SplitList(name, text));
  std::vector<double> probabilities(items.size());
  for (size_t i = 0; i < items.size(); ++i) {
    OPTNOISE_ASSIGN_OR_RETURN(probabilities[i], AsNumber(Rounding::kNearest)(name, items[i]));
  }
  absl::StatusOr<Distribution> prior = Distribution::Make(std::move(probabilities));
  if (!prior.ok()) return Invalid(name, ": ", prior.status().message());
  return prior;
}

struct LeakageOptions : Options {
  InputFile file{this, "file", "The table, or - for standard input"};
  Single<Variable> secret{
      this,
      {"--secret", "S", "The column, or columns, that the attacker wants to learn"},
      AsItems()};
  List<std::string> observed{
      this, {"--observed", "Z1[,Z2]", "The columns released, in order"}, AsText()};
  List<std::string> known{
      this, {"--known", "A[,B]", "Columns that the attacker has already"}, AsText()};
  Single<std::string> event{
      this, {"--event", "EVENT", "A gaussian, laplace, staircase or response event"}, AsText()};
  Single<Distribution> prior{
      this,
      {"--prior", "p,q", "The secret's probabilities for --event (default: equal)"},
      ParsePrior};
  LabelledRowOptions rows{this};
  ReportOptions report{this};
};

Report LeakageReport(const Leakage& leakage, const std::optional<LeakageEstimate>& estimate = {}) {
  Report report = AnalysisReport();
  report.Set("estimate", estimate.has_value()).Set("unit", "bits");
  report.Set("entropy", leakage.entropy).Set("remaining_entropy", leakage.remaining_entropy);
  report.Set("mutual_information", leakage.mutual_information);
  if (estimate) {
    report.Set("mutual_information_bias", estimate->bias);
    report.Set("mutual_information_low", estimate->low);
    report.Set("mutual_information_high", estimate->high);
  }
  if (leakage.pooling_error > 0) {
    report.Set("mutual_information_is_lower_bound", true);
    report.Set("mutual_information_accuracy", leakage.pooling_error);
  }
  report.Set("steps", leakage.steps);
  report.Set("prior_guess_success", leakage.prior_guess_success);
  report.Set("best_guess_success", leakage.best_guess_success);
  report.Set("min_entropy_leakage", leakage.min_entropy_leakage);
  report.Set("fano_error", leakage.fano_error).Set("simple_fano_error", leakage.simple_fano_error);
  return report;
}

absl::StatusOr<Report> LeakageOfEvent(const LeakageOptions& options) {
  for (const Option* option :
       std::initializer_list<const Option*>{&options.file, &options.secret, &options.observed,
                                            &options.known, &options.rows.weight}) {
    if (option->given()) return Invalid("--event reads no table, so it takes no ", option->name());
  }
  OPTNOISE_ASSIGN_OR_RETURN(const Leakage leakage,
                            MeasureEventLeakage(*options.event, options.prior.optional()));
  return LeakageReport(leakage);
}

absl::StatusOr<Report> LeakageOfTable(const LeakageOptions& options) {
  if (!options.file || !options.secret || !options.observed) {
    return Invalid("give a FILE with --secret and --observed, or else --event");
  }
  if (options.prior) return Invalid("--prior goes with --event: a table has its own");
  const std::vector<std::string>& known = *options.known;
  const std::vector<std::string>& observed = *options.observed;
  std::vector<Variable> variables = {*options.secret};
  for (const std::string& column : known) variables.push_back({column});
  for (const std::string& column : observed) variables.push_back({column});

  JointTable table(known.size(), observed.size());
  const auto add = [&](absl::Span<const int32_t> row, double weight) {
    return table.Add(row, weight);
  };
  OPTNOISE_RETURN_IF_ERROR(ReadLabelledFile(*options.file, options.rows, variables, add).status());
  if (options.rows.weight) {
    OPTNOISE_ASSIGN_OR_RETURN(const Leakage leakage, table.Measure());
    return LeakageReport(leakage);
  }
  OPTNOISE_ASSIGN_OR_RETURN(const LeakageEstimate estimate, table.Estimate());
  return LeakageReport(estimate.sample, estimate);
}

absl::Status RunLeakage(const LeakageOptions& options) {
  OPTNOISE_ASSIGN_OR_RETURN(Output output, Output::Open(options.report.output));
  OPTNOISE_ASSIGN_OR_RETURN(const Report report,
                            options.event ? LeakageOfEvent(options) : LeakageOfTable(options));
  return PrintReport(report, options.report, output);
}

}  // namespace

Command LeakageCommand() {
  return {
      .name = "leakage",
      .summary = "Measure in bits what a release tells about a secret",
      .details =
          "With --weight the table is the exact distribution. Without it the rows are a sample, "
          "and the figures are estimates: the mutual information then comes with its bias and a "
          "95% interval. 'steps' is what each observed column adds to those before it.\n\n"
          "With --event the secret is a true value of 0 or 1, or the answer to a survey.\n\n"
          "The output is an analysis for the data holder, and is not private.",
      .examples = {"optnoise leakage people.csv --secret illness --observed job,town --known age",
                   "optnoise leakage --event laplace:scale=1,count=10 --prior 0.9,0.1"},
      .run = RunLeakage};
}

}  // namespace optnoise::cli
