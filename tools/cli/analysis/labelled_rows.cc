#include "optnoise/tools/cli/analysis/labelled_rows.h"

#include <utility>

#include "optnoise/lib/support/status.h"
#include "optnoise/tools/cli/output/messages.h"
#include "optnoise/tools/cli/tables/table_input.h"

namespace optnoise::cli {

absl::StatusOr<std::vector<Labels>> ReadLabelledFile(const std::string& path,
                                                     const LabelledRowOptions& options,
                                                     const std::vector<Variable>& variables,
                                                     LabelledRowVisitor visit) {
  const auto read = [&]() -> absl::StatusOr<LabelledTable> {  // The bar goes with the source.
    const TableFormat format = options.table.format();
    OPTNOISE_ASSIGN_OR_RETURN(CsvSource source, OpenTableSource(path, format));
    return ReadLabelledRows(
        source,
        {variables, options.weight.optional(), options.match_case.given(), format.totals_are_rows},
        visit);
  };
  OPTNOISE_ASSIGN_OR_RETURN(LabelledTable table, read());
  for (const std::string& notice : table.notices) {
    PrintNotice(WithOptionNames(notice, {"match_case"}));
  }
  return std::move(table.labels);
}

Report AnalysisReport() {
  Report report;
  report.Set("private", false);
  report.Set("note", "An analysis for the data holder. It is not private: do not publish it.");
  return report;
}

}  // namespace optnoise::cli
