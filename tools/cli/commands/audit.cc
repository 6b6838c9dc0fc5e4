#include "optnoise/tools/audit/audit.h"

#include <iostream>

#include "optnoise/lib/support/status.h"
#include "optnoise/lib/tables/csv/totals_check.h"
#include "optnoise/tools/cli/noise/noise_options.h"
#include "optnoise/tools/cli/options/command.h"
#include "optnoise/tools/cli/options/table_options.h"
#include "optnoise/tools/cli/output/report.h"
#include "optnoise/tools/cli/tables/table_input.h"

namespace optnoise::cli {
namespace {

struct AuditOptions : Options {
  InputFile input{this, "--input",
                  "Draws made elsewhere on two neighbouring inputs, as columns a,b"};
  Single<int64_t> count{
      this,
      {"--count", "N", "Our own draws on each input (default: as many as make 1e7 values)"},
      AsCount(NeighbourSamples::kLeastDraws)};
  Single<Rational> epsilon = EpsilonOption(this);
  NoiseOptions noise{this, DataRead::kNone, &table};
  TableOptions table{this};
  ReportOptions report{this};
};

absl::StatusOr<AuditResult> AuditFile(const AuditOptions& options, double delta) {
  if (options.count) return Invalid("--input is audited whole, so leave out --count");
  const auto width = static_cast<size_t>(options.noise.dimension.value_or(1));
  if (width > NeighbourSamples::kMostWidth) {
    return Invalid("--dimension must be a whole number from 1 to ", NeighbourSamples::kMostWidth);
  }
  std::vector<std::string> columns;
  for (const char* side : {"a", "b"}) {
    for (size_t i = 1; i <= width; ++i) columns.push_back(width == 1 ? side : Concat(side, i));
  }
  OPTNOISE_ASSIGN_OR_RETURN(TableReader table,
                            OpenTable(*options.input, columns, options.table.format()));
  NeighbourSamples samples = {{}, {}, width};
  TotalsCheck totals(TotalsCheck::Rows::kRaw, table);
  while (table.Next()) {
    OPTNOISE_RETURN_IF_ERROR(totals.See());
    if (samples.a.size() + width > NeighbourSamples::kMostValues) {
      return Invalid(table.name(), " is over the limit of ", NeighbourSamples::kMostValues,
                     " values for each input");
    }
    for (size_t column = 0; column < columns.size(); ++column) {
      OPTNOISE_ASSIGN_OR_RETURN(const double value, table.Double(column));
      (column < width ? samples.a : samples.b).push_back(value);
    }
  }
  OPTNOISE_RETURN_IF_ERROR(table.status());
  OPTNOISE_RETURN_IF_ERROR(totals.Finish());
  return AuditSamples(std::move(samples), delta);
}

template <Releasable T>
absl::StatusOr<AuditResult> AuditOwnNoise(const AuditOptions& options, Report& report) {
  OPTNOISE_ASSIGN_OR_RETURN(const AskedNoise noise, options.noise.Read(options.epsilon));
  OPTNOISE_ASSIGN_OR_RETURN(const auto mechanism, MakeMechanism<T>(noise.family, noise.request));
  report.Set("mechanism", mechanism.plan().mechanism);
  return AuditMechanism(mechanism, options.count.value_or(0));
}

absl::Status RunAudit(const AuditOptions& options) {
  OPTNOISE_ASSIGN_OR_RETURN(const double epsilon, ReadEpsilon(options.epsilon));
  OPTNOISE_ASSIGN_OR_RETURN(const double delta, ReadDelta(options.noise.delta));
  OPTNOISE_ASSIGN_OR_RETURN(Output output, Output::Open(options.report.output));
  Report report;
  OPTNOISE_ASSIGN_OR_RETURN(const AuditResult audit, options.input ? AuditFile(options, delta)
                                                     : options.noise.integer
                                                         ? AuditOwnNoise<int64_t>(options, report)
                                                         : AuditOwnNoise<double>(options, report));
  std::vector<Report> rows;
  for (const AuditFinding& finding : audit.findings) {
    rows.push_back(Report()
                       .Set("kind", finding.kind)
                       .Set("epsilon_lower_bound", finding.epsilon_lower_bound)
                       .Set("share_a", finding.share_a)
                       .Set("share_b", finding.share_b)
                       .Set("event", finding.event));
  }
  const bool passed = audit.epsilon_lower_bound <= epsilon;
  report.Set("passed", passed)
      .Set("epsilon", epsilon)
      .Set("delta", delta)
      .Set("epsilon_lower_bound", audit.epsilon_lower_bound)
      .Set("epsilon_ceiling", audit.epsilon_ceiling)
      .Set("confidence", 1 - kAuditRisk)
      .Set("draws", audit.draws)
      .Set("rows", rows);
  OPTNOISE_RETURN_IF_ERROR(PrintReport(report, options.report, output));
  if (audit.epsilon_ceiling <= epsilon) {
    std::cerr << "This pass says nothing: " << audit.draws << " draws cannot show an epsilon above "
              << audit.epsilon_ceiling << ".\n";
  }
  if (passed) return absl::OkStatus();
  return absl::FailedPreconditionError(Concat("the claim of epsilon ", epsilon,
                                              " is false: the samples show at least ",
                                              audit.epsilon_lower_bound));
}

}  // namespace

Command AuditCommand() {
  return {.name = "audit",
          .summary = "Test a privacy claim on samples, ours or another library's",
          .details =
              "Finds a lower bound on the real epsilon, at confidence 1 - 1e-6, and exits with 1 "
              "if it is above --epsilon. A pass is evidence, not proof.\n"
              "With --input, the claim is --epsilon and --delta, and each row holds one draw on "
              "each input. Write doubles with all their digits. With --dimension D, the columns "
              "are a1 to aD and b1 to bD. The other noise options are then not used.",
          .examples = {"optnoise audit --mechanism staircase --epsilon 1",
                       "optnoise audit --input draws.csv --epsilon 1"},
          .run = RunAudit};
}

}  // namespace optnoise::cli
