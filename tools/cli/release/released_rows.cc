#include "optnoise/tools/cli/release/released_rows.h"

namespace optnoise::cli {

void WriteReleasedRows(CsvWriter& csv, const std::vector<std::string>& group_columns,
                       const std::vector<std::string>& figure_names,
                       absl::Span<const ReleasedRow> rows, bool intervals) {
  for (const std::string& column : group_columns) csv.Text(column);
  for (const std::string& name : figure_names) {
    csv.Text(name);
    if (intervals) csv.Text(name + "_low").Text(name + "_high");
  }
  csv.EndRow();
  for (const ReleasedRow& row : rows) {
    for (const std::string& group : row.groups) csv.Text(group);
    for (const Figure& figure : row.figures) {
      csv.NumberOrEmpty(figure.value);
      if (intervals) csv.NumberOrEmpty(figure.low).NumberOrEmpty(figure.high);
    }
    csv.EndRow();
  }
}

}  // namespace optnoise::cli
