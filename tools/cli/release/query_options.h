// The options that describe a query over raw rows.
#pragma once

#include <absl/status/statusor.h>

#include "optnoise/lib/privacy/budget.h"
#include "optnoise/mechanisms/queries/query_spec.h"
#include "optnoise/tools/cli/options/table_options.h"

namespace optnoise::cli {

Parser<BoundedColumn> AsBoundedColumn();

struct QueryOptions : Options {
  using Options::Options;

  InputFile file{this, "file", "The rows, or - for standard input", Option::kRequired};
  Single<std::string> person{
      this, {"--person", "COL", "The column that says whose row it is"}, AsText()};
  Flag row_is_person{this, "--row-is-person", "Every row is a different person"};
  Flag count{this, "--count", "Count the rows"};
  Repeated<BoundedColumn> sums{
      this, {"--sum", "COL=LO:HI", "Add up a column, clamped to these bounds"}, AsBoundedColumn()};
  Repeated<BoundedColumn> means{
      this,
      {"--mean", "COL=LO:HI", "Average a column, clamped to these bounds"},
      AsBoundedColumn()};
  Single<std::string> group_by{
      this, {"--group-by", "COL", "One row of output for each group"}, AsText()};
  InputFile groups{this, "--groups", "The public list of groups: a one-column CSV with a header"};
  Single<int64_t> groups_per_person{
      this,
      {"--groups-per-person", "N", "The most groups that a person counts in (default 1)"},
      AsCount(1, QuerySpec::kMostPerPerson)};
  Single<int64_t> rows_per_group{
      this,
      {"--rows-per-group", "N", "The most rows of a person that count in a group (default 1)"},
      AsCount(1, QuerySpec::kMostPerPerson)};
  Single<Rational> epsilon{this, {"--epsilon", "E", "For the whole table"}, AsExact()};
  Single<Rational> delta{
      this,
      {"--delta", "D", "For the whole table (default 0). Needed to group without a list"},
      AsExact()};
  Single<double> selection_share{
      this,
      {"--selection-share", "S", "The part of epsilon that selects groups (default 0.5)"},
      AsNumber(Rounding::kNearest)};
  Flag clip_counts{this, "--clip-counts",
                   "Write negative counts as 0, which biases small counts upward"};
  Single<PersonKeys> person_keys{
      this,
      {"--person-keys", "RULE",
       "For people such as aB and Ab, or 1.1 and 1.10. checked (default): stop. exact: two people, "
       "and listed groups match byte for byte too; one person under k spellings gets k times "
       "epsilon. merged: one person; two who are merged get up to twice epsilon"},
      AsWord(ParsePersonKeys)};
  TableOptions table{this};
};

absl::StatusOr<QuerySpec> ReadQuerySpec(const QueryOptions& options, const Budget& budget);

}  // namespace optnoise::cli
