#include "optnoise/tools/cli/analysis/labelled_rows.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <cstdio>
#include <optional>

#include "optnoise/lib/support/status.h"
#include "optnoise/lib/tables/csv/csv_writer.h"
#include "optnoise/lib/tables/csv/totals_check.h"
#include "optnoise/tools/cli/output/messages.h"
#include "optnoise/tools/cli/tables/table_input.h"

namespace optnoise::cli {
namespace {

// Several cells become one line of CSV, which keeps different combinations apart.
std::string_view JoinedCells(const TableReader& table, size_t first, size_t count,
                             std::string& scratch) {
  if (count == 1) return table.Text(first);
  scratch.clear();
  for (size_t column = first; column < first + count; ++column) {
    if (column > first) scratch += ',';
    const std::string_view cell = table.Text(column);
    const absl::string_view trimmed = absl::StripAsciiWhitespace({cell.data(), cell.size()});
    AppendCsvText({trimmed.data(), trimmed.size()}, scratch);
  }
  return scratch;
}

// Half of a distribution's weight is often in one row. So the last row is taken for a total if it
// also has a blank, and for data if every value in it was seen before.
struct LastRow {
  int64_t line = 0;
  bool has_blank = false;
  bool has_new_value = false;
};

absl::Status CheckSum(const TotalsCheck& totals, const TableReader& table, const LastRow& last) {
  const bool is_last = totals.LineThatAddsUp() == last.line;
  if (is_last && last.has_blank) {
    return Invalid(table.name(), ", line ", last.line,
                   ": the row has a blank, and weighs as much as the others, like their total; "
                   "remove it, or pass --totals-are-rows if it is a real row");
  }
  const std::optional<std::string> notice = totals.Notice();
  if (notice && (!is_last || last.has_new_value)) PrintNotice(*notice);
  return absl::OkStatus();
}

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
  OPTNOISE_ASSIGN_OR_RETURN(TableReader table, OpenTable(path, columns, options.table.format()));

  std::vector<Labels> labels(
      variables.size(), Labels(options.match_case ? Labels::Case::kMatch : Labels::Case::kIgnore));
  std::vector<int32_t> values(variables.size());
  std::string scratch;
  TotalsCheck totals(weighted ? TotalsCheck::Rows::kResults : TotalsCheck::Rows::kRaw, table);
  LastRow last;
  while (table.Next()) {
    last = {table.line()};
    size_t column = 0;
    for (size_t i = 0; i < variables.size(); column += variables[i++].size()) {
      const auto known = labels[i].names().size();
      values[i] = labels[i].Add(JoinedCells(table, column, variables[i].size(), scratch));
      last.has_new_value |= labels[i].names().size() > known;
    }
    double weight = 1;
    if (weighted) {
      OPTNOISE_ASSIGN_OR_RETURN(weight, table.Double(column));
      for (size_t i = 0; i < column; ++i) last.has_blank |= table.Text(i).empty();
    }
    OPTNOISE_RETURN_IF_ERROR(totals.See({&weight, weighted ? 1U : 0U}));
    if (const absl::Status added = visit(values, weight); !added.ok()) {
      return Invalid(table.name(), ", line ", table.line(), ": ", added.message());
    }
  }
  OPTNOISE_RETURN_IF_ERROR(table.status());
  OPTNOISE_RETURN_IF_ERROR(totals.Finish());
  OPTNOISE_RETURN_IF_ERROR(CheckSum(totals, table, last));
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
