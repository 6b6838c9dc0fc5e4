// A table's rows as numbered values with a weight, for 'leakage' and 'funnel'.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>
#include <absl/types/span.h>

#include <cstdint>
#include <string>
#include <vector>

#include "optnoise/lib/information/labels.h"
#include "optnoise/tools/cli/options/table_options.h"
#include "optnoise/tools/cli/output/report.h"

namespace optnoise::cli {

// The names of one or more columns, which together hold one value.
using Variable = std::vector<std::string>;
using RowVisitor = absl::FunctionRef<absl::Status(absl::Span<const int32_t> values, double weight)>;

struct LabelledRowOptions : Options {
  using Options::Options;

  Single<std::string> weight{
      this, {"--weight", "W", "A column with each row's probability or count"}, AsText()};
  Flag match_case{this, "--match-case", "Keep apart values that differ only in letter case"};
  TableOptions table{this};
};

// Reads the file, and returns each variable's values.
absl::StatusOr<std::vector<Labels>> ReadLabelledRows(const std::string& path,
                                                     const LabelledRowOptions& options,
                                                     const std::vector<Variable>& variables,
                                                     RowVisitor visit);

// A report that opens by saying that it is not private.
Report AnalysisReport();

}  // namespace optnoise::cli
