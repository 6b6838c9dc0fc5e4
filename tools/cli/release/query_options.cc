#include "optnoise/tools/cli/release/query_options.h"

#include <absl/strings/match.h>
#include <unistd.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "optnoise/lib/support/status.h"
#include "optnoise/lib/tables/csv/group_list.h"
#include "optnoise/tools/cli/files/file.h"
#include "optnoise/tools/cli/output/messages.h"

namespace optnoise::cli {
namespace {

// Without --group-by, the columns of --values and then those of --bins are the groups.
absl::StatusOr<std::vector<GroupColumn>> ReadGroupColumns(const QueryOptions& options) {
  std::vector<GroupColumn> columns;
  for (const std::string& name : *options.group_by) columns.push_back({name});
  for (const Repeated<GroupColumn>* option : {&options.values, &options.bins}) {
    for (const GroupColumn& given : **option) {
      auto column = std::find_if(columns.begin(), columns.end(), [&](const GroupColumn& known) {
        return absl::EqualsIgnoreCase(known.column, given.column);
      });
      if (column == columns.end()) {
        if (options.group_by) {
          return Invalid(option->name(), " names '", given.column, "', which is not in --group-by");
        }
        column = columns.insert(column, {given.column});
      }
      if (column->values || !column->bins.empty()) {
        return Invalid("the column '", given.column, "' has more than one --values or --bins");
      }
      column->values = given.values;
      column->bins = given.bins;
    }
  }
  return columns;
}

bool HasPublicGroups(const GroupColumn& column) { return column.values || !column.bins.empty(); }

// The file lists combinations or, if just one column has neither values nor bins, its values.
absl::Status ReadGroupsFile(const std::string& path, QuerySpec& spec) {
  std::vector<std::string> names;
  std::vector<GroupColumn*> unlisted;
  for (GroupColumn& column : spec.group_by) {
    names.push_back(column.column);
    if (!HasPublicGroups(column)) unlisted.push_back(&column);
  }
  const bool is_one = unlisted.size() == 1;
  auto list = ReadGroupList(path, is_one ? std::vector{unlisted[0]->column} : names);
  if (is_one && list.ok()) {
    std::vector<std::string>& values = unlisted[0]->values.emplace();
    for (std::vector<std::string>& row : *list) values.push_back(std::move(row[0]));
    return absl::OkStatus();
  }
  if (is_one && names.size() > 1 && path != "-") list = ReadGroupList(path, names);
  OPTNOISE_ASSIGN_OR_RETURN(spec.combinations, std::move(list));
  return absl::OkStatus();
}

absl::Status ReadGroups(const QueryOptions& options, QuerySpec& spec) {
  OPTNOISE_ASSIGN_OR_RETURN(spec.group_by, ReadGroupColumns(options));
  if (!options.groups) {
    if (spec.delta > 0 ||
        std::all_of(spec.group_by.begin(), spec.group_by.end(), HasPublicGroups)) {
      return absl::OkStatus();
    }
    return Invalid(
        "--group-by needs public --values, --bins or --groups, or --delta above 0 to select groups "
        "privately: that a group exists can give a person away");
  }
  if (!options.group_by) return Invalid("--groups needs --group-by");
  if (options.file &&
      SameFile(FactsOf(*options.groups, STDIN_FILENO), FactsOf(*options.file, STDIN_FILENO))) {
    return Invalid(
        "--groups is the private table itself, so every group in it would be published; give a "
        "list that does not come from the data, or --delta to select groups privately");
  }
  return ReadGroupsFile(*options.groups, spec);
}

}  // namespace

absl::StatusOr<QuerySpec> ReadQuerySpec(const QueryOptions& options, const Budget& budget) {
  if (options.person.given() == options.row_is_person.given()) {
    return Invalid("say who is protected, with either --person COLUMN or --row-is-person");
  }
  QuerySpec spec;
  spec.epsilon = budget.epsilon;
  spec.delta = budget.delta;
  spec.mu_squared = budget.mu_squared;
  spec.person = options.person.value_or("");
  spec.row_is_person = options.row_is_person.given();
  spec.count = options.count.given();
  spec.people = options.people.given();
  spec.sums = *options.sums;
  spec.means = *options.means;
  spec.medians = *options.medians;
  spec.quantiles = *options.quantiles;
  spec.variances = *options.variances;
  spec.stddevs = *options.stddevs;
  spec.where = *options.where;
  spec.rows_per_person = options.rows_per_person.optional();
  spec.totals_per_person = *options.totals_per_person;
  spec.groups_per_person = options.groups_per_person.optional();
  spec.rows_per_group = options.rows_per_group.optional();
  spec.intervals = options.intervals.value_or(spec.intervals);
  spec.selection_share = options.selection_share.value_or(spec.selection_share);
  spec.clip_counts = options.clip_counts.given();
  spec.person_keys = options.person_keys.value_or(spec.person_keys);
  spec.bad_cells = options.bad_cells.value_or(spec.bad_cells);
  spec.totals_are_rows = options.table.totals_are_rows.given();
  OPTNOISE_RETURN_IF_ERROR(ReadGroups(options, spec));
  return spec;
}

std::string WithQueryOptionNames(std::string_view message) {
  return WithOptionNames(
      message, {"bad_cells", "group_by", "groups_per_person", "person_keys", "row_is_person",
                "rows_per_group", "rows_per_person", "selection_share", "totals_are_rows"});
}

}  // namespace optnoise::cli
