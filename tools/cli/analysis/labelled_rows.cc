#include "optnoise/tools/cli/analysis/labelled_rows.h"

#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <cmath>
#include <cstdio>

#include "optnoise/lib/support/internal/text.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/tools/cli/tables/csv_writer.h"
#include "optnoise/tools/cli/tables/table_reader.h"

namespace optnoise::cli {
namespace {

using internal::FoldText;
using internal::TrimSpaces;

// Several cells become one line of CSV, which keeps different combinations apart.
std::string_view JoinedCells(const TableReader& table, size_t first, size_t count,
                             std::string& scratch) {
  if (count == 1) return table.Text(first);
  scratch.clear();
  for (size_t column = first; column < first + count; ++column) {
    if (column > first) scratch += ',';
    AppendCsvText(TrimSpaces(table.Text(column)), scratch);
  }
  return scratch;
}

// A spreadsheet's line of totals would count everybody twice. It weighs as much as the rows above,
// and has a blank or the word "total" where they have values.
class TotalsCheck {
 public:
  void See(const TableReader& table, size_t value_columns, double weight) {
    line_ = 0;
    if (rows_ >= 2 && sum_ > 0 && std::abs(weight - sum_) <= 1e-6 * sum_) {
      for (size_t column = 0; column < value_columns; ++column) {
        const std::string cell = FoldText(table.Text(column));
        if (cell.empty() || cell.find("total") != std::string::npos) line_ = table.line();
      }
    }
    sum_ += weight;
    ++rows_;
  }

  absl::Status Finish(const TableReader& table) const {
    if (line_ == 0) return absl::OkStatus();
    return Invalid(table.name(), ", line ", line_,
                   ": the last row looks like the total of the others; remove it, or move it up if "
                   "it is data");
  }

 private:
  double sum_ = 0;
  int64_t rows_ = 0;
  int64_t line_ = 0;
};

void NoteHowValuesWereRead(const Variable& variable, const Labels& labels) {
  const std::string name = absl::StrJoin(variable, ",");
  if (labels.merged_case()) {
    absl::FPrintF(stderr,
                  "Values of '%s' that differ only in letter case or form count as one; pass "
                  "--match-case to keep them apart.\n",
                  name);
  }
  if (labels.Find("")) {
    absl::FPrintF(stderr, "Empty cells of '%s' count as a value of their own.\n", name);
  }
}

}  // namespace

absl::StatusOr<std::vector<Labels>> ReadLabelledRows(const std::string& path,
                                                     const LabelledRowOptions& options,
                                                     const std::vector<Variable>& variables,
                                                     RowVisitor visit) {
  std::vector<std::string> columns;
  for (const Variable& variable : variables) {
    columns.insert(columns.end(), variable.begin(), variable.end());
  }
  const bool weighted = options.weight.given();
  if (weighted) columns.push_back(*options.weight);
  OPTNOISE_ASSIGN_OR_RETURN(TableReader table,
                            TableReader::Open(path, columns, options.table.format()));

  std::vector<Labels> labels(
      variables.size(), Labels(options.match_case ? Labels::Case::kMatch : Labels::Case::kIgnore));
  std::vector<int32_t> values(variables.size());
  std::string scratch;
  TotalsCheck totals;
  while (table.Next()) {
    size_t column = 0;
    for (size_t i = 0; i < variables.size(); column += variables[i++].size()) {
      values[i] = labels[i].Add(JoinedCells(table, column, variables[i].size(), scratch));
    }
    double weight = 1;
    if (weighted) {
      OPTNOISE_ASSIGN_OR_RETURN(weight, table.Double(column));
      totals.See(table, column, weight);
    }
    if (const absl::Status added = visit(values, weight); !added.ok()) {
      return Invalid(table.name(), ", line ", table.line(), ": ", added.message());
    }
  }
  OPTNOISE_RETURN_IF_ERROR(table.status());
  OPTNOISE_RETURN_IF_ERROR(totals.Finish(table));
  for (size_t i = 0; i < variables.size(); ++i) NoteHowValuesWereRead(variables[i], labels[i]);
  return labels;
}

Report AnalysisReport() {
  Report report;
  report.Set("private", false);
  report.Set("note", "An analysis for the data holder. It is not private: do not publish it.");
  return report;
}

}  // namespace optnoise::cli
