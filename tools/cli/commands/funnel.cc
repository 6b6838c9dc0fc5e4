#include "optnoise/lib/information/funnel.h"

#include "optnoise/lib/support/status.h"
#include "optnoise/tools/cli/analysis/labelled_rows.h"
#include "optnoise/tools/cli/options/command.h"

namespace optnoise::cli {
namespace {

struct FunnelOptions : Options {
  InputFile file{this, "file", "The table, or - for standard input", Option::kRequired};
  Single<Variable> secret{
      this, {"--secret", "S", "The column to hide", Option::kRequired}, AsItems()};
  Single<Variable> data{
      this,
      {"--data", "X", "The column that the release is made from", Option::kRequired},
      AsItems()};
  Single<Variable> useful{
      this,
      {"--useful", "Y", "The column that it should tell about", Option::kRequired},
      AsItems()};
  Single<double> keep_bits{this,
                           {"--keep-bits", "T", "The least information about Y to keep"},
                           AsNumber(Rounding::kNearest)};
  Single<int64_t> curve{this,
                        {"--curve", "N", "List the leakage at N values of T, from 0 to I(X;Y)"},
                        AsCount(2, kMostFunnelPoints)};
  LabelledRowOptions rows{this};
  ReportOptions report{this};
};

absl::Status AddFunnel(const FunnelTable& table, double bits, const Labels& data, Report& report) {
  OPTNOISE_ASSIGN_OR_RETURN(const Funnel funnel, SolveFunnel(table, bits));
  Report channel;
  for (size_t x = 0; x < funnel.channel.inputs(); ++x) {
    channel.Set(data.names()[x], funnel.channel[x].probabilities());
  }
  report.Set("leaked_bits", funnel.leaked_bits).Set("useful_bits", funnel.useful_bits);
  report.Set("data_leaked_bits", funnel.data_leaked_bits);
  report.Set("data_useful_bits", funnel.data_useful_bits).Set("channel", std::move(channel));
  return absl::OkStatus();
}

absl::Status AddFunnelCurve(const FunnelTable& table, int points, Report& report) {
  OPTNOISE_ASSIGN_OR_RETURN(const std::vector<FunnelPoint> curve, FunnelCurve(table, points));
  std::vector<Report> rows(curve.size());
  for (size_t i = 0; i < curve.size(); ++i) {
    rows[i].Set("useful_bits", curve[i].useful_bits).Set("leaked_bits", curve[i].leaked_bits);
  }
  report.Set("curve", rows);
  return absl::OkStatus();
}

absl::Status RunFunnel(const FunnelOptions& options) {
  if (!options.keep_bits && !options.curve) {
    return Invalid("give --keep-bits for one channel, or --curve for the whole trade-off");
  }
  const std::vector<Variable> variables = {*options.secret, *options.data, *options.useful};
  OPTNOISE_ASSIGN_OR_RETURN(Output output, Output::Open(options.report.output));
  FunnelTable table;
  const auto add = [&](absl::Span<const int32_t> row, double weight) {
    return table.Add(row[0], row[1], row[2], weight);
  };
  OPTNOISE_ASSIGN_OR_RETURN(const std::vector<Labels> labels,
                            ReadLabelledFile(*options.file, options.rows, variables, add));

  Report report = AnalysisReport();
  report.Set("estimate", !options.rows.weight).Set("optimality", "best found");
  if (options.keep_bits) {
    OPTNOISE_RETURN_IF_ERROR(AddFunnel(table, *options.keep_bits, labels[1], report));
  }
  if (options.curve) {
    OPTNOISE_RETURN_IF_ERROR(AddFunnelCurve(table, static_cast<int>(*options.curve), report));
  }
  return PrintReport(report, options.report, output);
}

}  // namespace

Command FunnelCommand() {
  return {
      .name = "funnel",
      .summary = "Find the release that stays useful and leaks least about a secret",
      .details =
          "Searches for a random map from the data X to a release Z. 'channel' gives, for each "
          "value of X, the probability of each output. The problem is not convex, so this is the "
          "best found from several starts; both figures are recomputed from the channel. Each of "
          "S, X and Y may be several columns.\n\n"
          "The figures hold for this table. A channel fitted to a small sample leaks more on new "
          "people. The output is an analysis for the data holder, and is not private.",
      .examples = {"optnoise funnel people.csv --secret illness --data job --useful income "
                   "--keep-bits 0.1"},
      .run = RunFunnel};
}

}  // namespace optnoise::cli
