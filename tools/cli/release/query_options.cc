#include "optnoise/tools/cli/release/query_options.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <unistd.h>

#include <iostream>

#include "optnoise/lib/support/status.h"
#include "optnoise/tools/cli/files/file.h"
#include "optnoise/tools/cli/release/ledger_options.h"
#include "optnoise/tools/cli/tables/table_reader.h"

namespace optnoise::cli {
namespace {

constexpr size_t kMostGroupListBytes = size_t{1} << 30;

absl::StatusOr<std::vector<BoundedColumn>> ReadBoundedColumns(const Arguments& arguments,
                                                              std::string_view option) {
  std::vector<BoundedColumn> columns;
  for (const std::string& text : arguments.Texts(option)) {
    const size_t equals = text.rfind('=');
    const std::vector<std::string> bounds = absl::StrSplit(text.substr(equals + 1), ':');
    BoundedColumn column = {std::string(absl::StripAsciiWhitespace(text.substr(0, equals)))};
    if (equals == std::string::npos || column.column.empty() || bounds.size() != 2) {
      return Invalid(option, " '", text, "' must read COLUMN=LOW:HIGH, such as pay=0:200000. ",
                     "Bounds are never taken from the data");
    }
    // Any rounding is safe, because values are clamped to the very numbers that set the noise.
    const auto read = [option](const std::string& bound) {
      return ParseOptionNumber(option, std::string(absl::StripAsciiWhitespace(bound)),
                               Rounding::kNearest);
    };
    OPTNOISE_ASSIGN_OR_RETURN(column.low, read(bounds[0]));
    OPTNOISE_ASSIGN_OR_RETURN(column.high, read(bounds[1]));
    columns.push_back(std::move(column));
  }
  return columns;
}

// A file with more columns is probably the private table, whose groups would all be published.
absl::StatusOr<std::vector<std::string>> ReadGroupList(const std::string& path,
                                                       const std::string& column) {
  OPTNOISE_ASSIGN_OR_RETURN(const std::string text, ReadWholeFile(path, kMostGroupListBytes));
  const auto in_list = [&path](const absl::Status& cause) {
    return Invalid("--groups ", path, ": ", cause.message());
  };
  absl::StatusOr<TableReader> list = TableReader::FromText(text, {column});
  const bool named = list.ok();
  if (!named) {
    list = TableReader::FromText(text, {});
    if (!list.ok()) return in_list(list.status());
  }
  if (list->named_width() != 1) {
    return Invalid(
        "--groups ", path,
        " must have one column: it is a public list, and every group on it is published");
  }
  if (!named) {
    std::cerr << "Reading line " << list->line() << " of " << path
              << " as its header, not as a group.\n";
  }
  std::vector<std::string> groups;
  while (list->Next()) groups.emplace_back(list->Text(0));
  if (!list->status().ok()) return in_list(list->status());
  return groups;
}

absl::Status CheckCombination(const Arguments& arguments) {
  if (arguments.Has("--person") == arguments.Has("--row-is-person")) {
    return Invalid("say who is protected, with either --person COLUMN or --row-is-person");
  }
  if (arguments.Has("--groups") && !arguments.Has("--group-by")) {
    return Invalid("--groups needs --group-by");
  }
  if (arguments.Has("--groups") && SameFile(FactsOf(arguments.Text("--groups"), STDIN_FILENO),
                                            FactsOf(arguments.Text("file"), STDIN_FILENO))) {
    return Invalid(
        "--groups is the private table itself, so every group in it would be published; give a "
        "list that does not come from the data, or --delta to select groups privately");
  }
  if (arguments.Has("--group-by") && !arguments.Has("--groups") && !arguments.Has("--delta")) {
    return Invalid(
        "--group-by needs a public list in --groups, or --delta to select groups "
        "privately: that a group exists can give a person away");
  }
  return absl::OkStatus();
}

}  // namespace

Options QueryOptions() {
  return {
      {"--person", "COL", "The column that says whose row it is"},
      {"--row-is-person", "", "Every row is a different person"},
      {"--count", "", "Count the rows"},
      {"--sum", "COL=LO:HI", "Add up a column, clamped to these bounds", Option::kRepeated},
      {"--mean", "COL=LO:HI", "Average a column, clamped to these bounds", Option::kRepeated},
      {"--group-by", "COL", "One row of output for each group"},
      {"--groups", "FILE", "The public list of groups: a one-column CSV with a header"},
      {"--groups-per-person", "N", "The most groups that a person counts in (default 1)"},
      {"--rows-per-group", "N", "The most rows of a person that count in a group (default 1)"},
      {"--epsilon", "E", "For the whole table", Option::kRequired},
      {"--delta", "D", "For the whole table (default 0). Needed to group without a list"},
      {"--selection-share", "S", "The part of epsilon that selects groups (default 0.5)"},
      {"--clip-counts", "", "Write negative counts as 0, which biases small counts upward"},
      {"--person-keys", "RULE",
       "For people such as aB and Ab, or 1.1 and 1.10. checked (default): stop. exact: two people, "
       "and listed groups match byte for byte too; one person under k spellings gets k times "
       "epsilon. merged: one person; two who are merged get up to twice epsilon"},
  };
}

absl::StatusOr<QuerySpec> ReadQuerySpec(const Arguments& arguments) {
  OPTNOISE_RETURN_IF_ERROR(CheckCombination(arguments));
  OPTNOISE_ASSIGN_OR_RETURN(const Budget budget, ReadBudget(arguments));
  QuerySpec spec = {.epsilon = budget.epsilon,
                    .delta = budget.delta,
                    .count = arguments.Has("--count"),
                    .grouped = arguments.Has("--group-by"),
                    .row_is_person = arguments.Has("--row-is-person"),
                    .clip_counts = arguments.Has("--clip-counts")};
  OPTNOISE_ASSIGN_OR_RETURN(
      spec.person_keys,
      ParsePersonKeys(absl::AsciiStrToLower(arguments.Text("--person-keys", "checked"))));
  OPTNOISE_ASSIGN_OR_RETURN(spec.sums, ReadBoundedColumns(arguments, "--sum"));
  OPTNOISE_ASSIGN_OR_RETURN(spec.means, ReadBoundedColumns(arguments, "--mean"));
  OPTNOISE_ASSIGN_OR_RETURN(spec.groups_per_person, arguments.Count("--groups-per-person", 1, 1,
                                                                    QuerySpec::kMostPerPerson));
  OPTNOISE_ASSIGN_OR_RETURN(spec.rows_per_group,
                            arguments.Count("--rows-per-group", 1, 1, QuerySpec::kMostPerPerson));
  OPTNOISE_ASSIGN_OR_RETURN(
      spec.selection_share,
      arguments.Number("--selection-share", Rounding::kNearest, spec.selection_share));
  if (arguments.Has("--groups")) {
    OPTNOISE_ASSIGN_OR_RETURN(spec.public_groups, ReadGroupList(arguments.Text("--groups"),
                                                                arguments.Text("--group-by")));
  }
  return spec;
}

}  // namespace optnoise::cli
