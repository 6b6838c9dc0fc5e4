#include "optnoise/tools/cli/release/query_options.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <unistd.h>

#include "optnoise/lib/support/status.h"
#include "optnoise/lib/tables/csv/group_list.h"
#include "optnoise/tools/cli/files/file.h"

namespace optnoise::cli {
namespace {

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

absl::Status CheckCombination(const QueryOptions& options, const Budget& budget) {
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
  if (options.group_by && !options.groups && !options.delta && budget.delta == 0) {
    return Invalid(
        "--group-by needs a public list in --groups, or --delta to select groups "
        "privately: that a group exists can give a person away");
  }
  return absl::OkStatus();
}

}  // namespace

Parser<BoundedColumn> AsBoundedColumn() { return ParseBoundedColumn; }

absl::StatusOr<QuerySpec> ReadQuerySpec(const QueryOptions& options, const Budget& budget) {
  OPTNOISE_RETURN_IF_ERROR(CheckCombination(options, budget));
  QuerySpec spec = {
      .epsilon = budget.is_gaussian() ? ToRational(budget.PureEpsilonDown()) : budget.epsilon,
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
    OPTNOISE_ASSIGN_OR_RETURN(const auto list, ReadGroupList(*options.groups, {*options.group_by}));
    spec.public_groups.emplace();
    for (const auto& row : list) spec.public_groups->push_back(row[0]);
  }
  return spec;
}

}  // namespace optnoise::cli
