// A table's rows as numbered values with a weight, for 'leakage' and 'funnel'.
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <vector>

#include "optnoise/lib/information/labelled_rows.h"
#include "optnoise/tools/cli/options/table_options.h"
#include "optnoise/tools/cli/output/report.h"

namespace optnoise::cli {

using Variable = LabelledColumns::Variable;

struct LabelledRowOptions : Options {
  using Options::Options;

  Single<std::string> weight{
      this, {"--weight", "W", "A column with each row's probability or count"}, AsText()};
  Flag match_case{this, "--match-case", "Keep apart values that differ only in letter case"};
  TableOptions table{this};
};

// Prints the notices, and returns each variable's values.
absl::StatusOr<std::vector<Labels>> ReadLabelledFile(const std::string& path,
                                                     const LabelledRowOptions& options,
                                                     const std::vector<Variable>& variables,
                                                     LabelledRowVisitor visit);

// A report that opens by saying that it is not private.
Report AnalysisReport();

}  // namespace optnoise::cli
