#include <algorithm>
#include <cmath>
#include <optional>

#include "optnoise/lib/support/status.h"
#include "optnoise/optimizer/comparison/comparison.h"
#include "optnoise/tools/audit/trials.h"
#include "optnoise/tools/cli/noise/noise_options.h"
#include "optnoise/tools/cli/noise/plan_report.h"
#include "optnoise/tools/cli/options/command.h"
#include "optnoise/tools/cli/output/progress.h"
#include "optnoise/tools/report/comparison_page.h"

namespace optnoise::cli {
namespace {

struct CompareOptions : Options {
  List<double> epsilons{
      this, {"--epsilon", "E[,F]", "The epsilons to compare at", Option::kRequired}, AsEpsilon()};
  NoiseOptions noise{this, DataRead::kNone};
  Single<int64_t> trials{this,
                         {"--trials", "N", "Also measure each error on N drawn values"},
                         AsCount(1, kMostTrials)};
  Single<double> false_alarm{
      this,
      {"--false-alarm", "A", "Also give the best attacker's power at this false-alarm rate"},
      AsNumber(Rounding::kNearest)};
  Flag equal_power{
      this, "--equal-power",
      "Give each family the epsilon at which the attacker has the power that Laplace allows"};
  OutputFile html{this, "--html", "Also write a page with plots and a recommendation"};
  Single<std::string> title{this, {"--title", "TEXT", "That page's heading"}, AsText()};
  OutputFile svg{this, "--svg", "Also write the plot of the gain over Laplace"};
  ReportOptions report{this};
};

Report WithErrors(Report row, const std::string& prefix, const MeasuredError& figures) {
  return row.Set(prefix + "expected_loss", figures.expected_loss)
      .Set(prefix + "variance", figures.variance)
      .Set(prefix + "mean_absolute_error", figures.mean_absolute_error)
      .Set(prefix + "error_95", figures.error_95);
}

// JSON has all of a plan on one row. The table has what fits a terminal, and trials on a second.
void AddComparedRows(const Comparison& comparison, size_t index,
                     const std::optional<MeasuredError>& measured, bool json,
                     std::vector<Report>& rows) {
  const NoisePlan& plan = comparison.plans[index];
  const bool best = index == comparison.best;
  const auto add = [&](Report row) {
    row.Set("gain", comparison.Gain(plan));
    if (comparison.false_alarm) {
      row.Set("false_alarm", *comparison.false_alarm);
      row.Set("attacker_power", comparison.attacker_powers[index]);
    }
    rows.push_back(std::move(row));
  };
  if (json) {
    add(PlanReport(plan));
    rows.back().Set("best", best);
    if (measured) rows.back() = WithErrors(rows.back(), "measured_", *measured);
    return;
  }
  const ErrorDistribution error = plan.error();
  const MeasuredError predicted = {plan.expected_loss, error.Variance(), error.MeanAbsoluteError(),
                                   error.ErrorBar(0.95)};
  Report names;
  names.Set("epsilon", plan.request.epsilon).Set("mechanism", plan.mechanism + (best ? " *" : ""));
  add(WithErrors(names, "", predicted));
  if (measured) rows.push_back(WithErrors(Report().Set("mechanism", "  measured"), "", *measured));
}

absl::StatusOr<std::string> DescribeComparisons(const std::vector<Comparison>& comparisons,
                                                int64_t trials, bool json) {
  double plans = 0;
  for (const Comparison& one : comparisons) plans += static_cast<double>(one.plans.size());
  Progress progress("sampling", plans * static_cast<double>(trials));
  std::vector<Report> rows;
  std::vector<Report> left_out;
  std::vector<std::string> advice;
  std::string reasons;
  for (const Comparison& comparison : comparisons) {
    for (size_t i = 0; i < comparison.plans.size(); ++i) {
      std::optional<MeasuredError> measured;
      if (trials > 0) {
        const auto advance = [&](double done) { progress.Advance(done); };
        OPTNOISE_ASSIGN_OR_RETURN(measured, MeasureError(comparison.plans[i], trials, advance));
      }
      AddComparedRows(comparison, i, measured, json, rows);
    }
    for (const Comparison::LeftOut& one : comparison.left_out) {
      left_out.push_back(Report()
                             .Set("mechanism", one.mechanism)
                             .Set("epsilon", comparison.epsilon)
                             .Set("reason", one.reason));
      const std::string line = Concat("  ", one.mechanism, ": ", one.reason, "\n");
      if (reasons.find(line) == std::string::npos) reasons += line;
    }
    advice.push_back(comparison.recommendation);
  }
  Report report;
  report.Set("rows", rows);
  if (json) return report.Set("left_out", left_out).Set("recommendations", advice).ToJson() + '\n';
  std::string text = report.ToText();
  text += "\n* has the least expected loss. Gain is Laplace's expected loss over the row's.\n\n";
  if (!reasons.empty()) text += "Left out:\n" + reasons + '\n';
  for (const std::string& sentences : advice) text += sentences + '\n';
  return text;
}

absl::StatusOr<std::optional<Output>> OpenIfAsked(const OutputFile& option) {
  if (!option) return std::optional<Output>();
  OPTNOISE_ASSIGN_OR_RETURN(Output output, Output::Open(option));
  return std::optional(std::move(output));
}

absl::StatusOr<std::vector<Comparison>> CompareWithProgress(const ComparisonRequest& asked,
                                                            const std::vector<double>& epsilons) {
  Progress progress("comparing", static_cast<double>(epsilons.size()));
  return Compare(asked, epsilons, [&] { progress.Advance(1); });
}

absl::StatusOr<ComparisonPage> PlotWithProgress(const ComparisonRequest& asked,
                                                const std::vector<Comparison>& comparisons) {
  Progress progress("plotting", 1);
  return ComparisonPage::Create(asked, comparisons, [&](double done) { progress.Advance(done); });
}

absl::Status RunCompare(const CompareOptions& options) {
  OPTNOISE_ASSIGN_OR_RETURN(const AskedNoise noise, options.noise.ReadWithoutEpsilon());
  OPTNOISE_ASSIGN_OR_RETURN(Output output, Output::Open(options.report.output));
  OPTNOISE_ASSIGN_OR_RETURN(std::optional<Output> html, OpenIfAsked(options.html));
  OPTNOISE_ASSIGN_OR_RETURN(std::optional<Output> svg, OpenIfAsked(options.svg));
  if (html && svg && html->SharesDestination(*svg)) return Invalid("--html and --svg are one file");
  const bool taken =
      (html && html->SharesDestination(output)) || (svg && svg->SharesDestination(output));
  if (taken && options.report.output) return Invalid("-o and the plots are one file");

  const ComparisonRequest asked = {noise.request, noise.type, noise.family,
                                   options.false_alarm.optional(), options.equal_power.given()};
  OPTNOISE_ASSIGN_OR_RETURN(const std::vector<Comparison> comparisons,
                            CompareWithProgress(asked, *options.epsilons));
  OPTNOISE_ASSIGN_OR_RETURN(
      const std::string text,
      DescribeComparisons(comparisons, options.trials.value_or(0), options.report.json.given()));
  if (html || svg) {
    OPTNOISE_ASSIGN_OR_RETURN(const ComparisonPage page, PlotWithProgress(asked, comparisons));
    if (html) html->Write(page.Html(options.title.value_or(ComparisonPage::kDefaultTitle)));
    if (svg) svg->Write(page.GainSvg());
  }
  if (html) OPTNOISE_RETURN_IF_ERROR(html->Commit());
  if (svg) OPTNOISE_RETURN_IF_ERROR(svg->Commit());
  if (!taken) output.Write(text);  // Else a plot went to standard output.
  return output.Commit();
}

}  // namespace

Command CompareCommand() {
  return {
      .name = "compare",
      .summary = "Show the families of noise side by side",
      .details =
          "Reads no data. The error figures are those of one value. With --mechanism, only "
          "that one is shown beside Laplace.\n\n"
          "At one epsilon, noise with less error usually gives an attacker more power, and the "
          "advice says how much. --equal-power compares at equal power instead: at --false-alarm, "
          "or else at the rate that the advice names.",
      .examples =
          {"optnoise compare --epsilon 1,2,4 --trials 1e6",
           "optnoise compare --epsilon 4 --equal-power",
           "optnoise compare --epsilon 1 --dimension 5 --values-per-person 5 --html noise.html"},
      .run = RunCompare};
}

}  // namespace optnoise::cli
