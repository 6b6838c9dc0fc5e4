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

absl::StatusOr<BoundedColumn> ParseBoundedColumn(std::string_view option, std::string_view typed) {
  const std::string text(typed);
  const size_t equals = text.rfind('=');
  const std::vector<std::string> bounds = absl::StrSplit(text.substr(equals + 1), ':');
  BoundedColumn column = {std::string(absl::StripAsciiWhitespace(text.substr(0, equals)))};
  if (equals == std::string::npos || column.column.empty() || bounds.size() != 2) {
    return Invalid(option, " '", text, "' must read COLUMN=LOW:HIGH, such as pay=0:200000. ",
                   "Bounds are never taken from the data");
  }
  // Any rounding is safe, because values are clamped to the very numbers that set the noise.
  const auto read = [option](const std::string& bound) {
    return AsNumber(Rounding::kNearest)(option, std::string(absl::StripAsciiWhitespace(bound)));
  };
  OPTNOISE_ASSIGN_OR_RETURN(column.low, read(bounds[0]));
  OPTNOISE_ASSIGN_OR_RETURN(column.high, read(bounds[1]));
  return column;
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

absl::Status CheckCombination(const QueryOptions& options) {
  if (options.person.given() == options.row_is_person.given()) {
    return Invalid("say who is protected, with either --person COLUMN or --row-is-person");
  }
  if (options.groups && !options.group_by) {
    return Invalid("--groups needs --group-by");
  }
  if (options.groups &&
      SameFile(FactsOf(*options.groups, STDIN_FILENO), FactsOf(*options.file, STDIN_FILENO))) {
    return Invalid(
        "--groups is the private table itself, so every group in it would be published; give a "
        "list that does not come from the data, or --delta to select groups privately");
  }
  if (options.group_by && !options.groups && !options.delta) {
    return Invalid(
        "--group-by needs a public list in --groups, or --delta to select groups "
        "privately: that a group exists can give a person away");
  }
  return absl::OkStatus();
}

}  // namespace

Parser<BoundedColumn> AsBoundedColumn() { return ParseBoundedColumn; }

absl::StatusOr<QuerySpec> ReadQuerySpec(const QueryOptions& options) {
  OPTNOISE_RETURN_IF_ERROR(CheckCombination(options));
  OPTNOISE_ASSIGN_OR_RETURN(const Budget budget, ReadBudget(options.epsilon, options.delta));
  QuerySpec spec = {.epsilon = budget.epsilon,
                    .delta = budget.delta,
                    .count = options.count.given(),
                    .grouped = options.group_by.given(),
                    .row_is_person = options.row_is_person.given(),
                    .clip_counts = options.clip_counts.given()};
  spec.person_keys = options.person_keys.value_or(PersonKeys::kChecked);
  spec.sums = *options.sums;
  spec.means = *options.means;
  spec.groups_per_person = options.groups_per_person.value_or(1);
  spec.rows_per_group = options.rows_per_group.value_or(1);
  spec.selection_share = options.selection_share.value_or(spec.selection_share);
  if (options.groups) {
    OPTNOISE_ASSIGN_OR_RETURN(spec.public_groups,
                              ReadGroupList(*options.groups, *options.group_by));
  }
  return spec;
}

}  // namespace optnoise::cli
