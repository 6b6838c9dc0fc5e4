// The options that describe a query over raw rows.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "optnoise/lib/privacy/budget.h"
#include "optnoise/mechanisms/queries/query_spec.h"
#include "optnoise/tools/cli/options/table_options.h"
#include "optnoise/tools/cli/release/query_parsers.h"

namespace optnoise::cli {

struct QueryOptions : Options {
  using Options::Options;

  InputFile file{this, "file", "The rows, or - for standard input"};
  Single<std::string> person{
      this, {"--person", "COL", "The column that says whose row it is"}, AsText()};
  Flag row_is_person{this, "--row-is-person", "Every row is a different person"};

  Flag count{this, "--count", "Count the rows"};
  Flag people{this, "--people", "Count the distinct people"};
  Repeated<BoundedColumn> sums{
      this,
      {"--sum", "COL[=LO:HI]", "Add up a column. Here and below, values are clamped to any bounds"},
      AsBoundedColumn()};
  Repeated<BoundedColumn> means{this, {"--mean", "COL[=LO:HI]", "Its mean"}, AsBoundedColumn()};
  Repeated<BoundedColumn> medians{
      this, {"--median", "COL[=LO:HI]", "Its median"}, AsBoundedColumn()};
  Repeated<ColumnQuantile> quantiles{
      this, {"--quantile", "Q:COL[=LO:HI]", "Its quantile at Q, between 0 and 1"}, AsQuantile()};
  Repeated<BoundedColumn> variances{
      this, {"--variance", "COL[=LO:HI]", "Its variance, dividing by the rows"}, AsBoundedColumn()};
  Repeated<BoundedColumn> stddevs{
      this, {"--stddev", "COL[=LO:HI]", "The root of that variance"}, AsBoundedColumn()};

  List<std::string> group_by{
      this, {"--group-by", "A[,B]", "One row of output for each group"}, AsText()};
  InputFile groups{this, "--groups", "The public list of groups: a CSV of the --group-by columns"};
  Repeated<GroupColumn> values{
      this, {"--values", "COL=A,B", "A group column's public values"}, AsColumnValues()};
  Repeated<GroupColumn> bins{
      this, {"--bins", "COL=0,5,inf", "A group column's public, half-open bins"}, AsColumnBins()};
  Repeated<RowFilter> where{
      this, {"--where", "'COL>0'", "Keep only such rows: =, !=, <, <=, > or >="}, AsRowFilter()};

  Single<Rational> epsilon{this, {"--epsilon", "E", "For the whole table"}, AsExact()};
  Single<Rational> delta{
      this,
      {"--delta", "D", "For the whole table (default 0). Needed to group without a list"},
      AsExact()};

  Single<int64_t> rows_per_person{
      this,
      {"--rows-per-person", "N",
       "Scale a person down to N rows in all (default: chosen privately)"},
      AsCount(1, QuerySpec::kMostPerPerson)};
  Repeated<TotalLimit> totals_per_person{
      this,
      {"--total-per-person", "COL=C",
       "Scale a person down until the sizes of their sums in the groups add up to C (default: "
       "chosen privately)"},
      AsTotalLimit()};
  Single<int64_t> groups_per_person{
      this,
      {"--groups-per-person", "N", "Keep N of a person's groups, and drop the rest at random"},
      AsCount(1, QuerySpec::kMostPerPerson)};
  Single<int64_t> rows_per_group{
      this,
      {"--rows-per-group", "N",
       "Keep N of a person's rows in a group, and drop the rest at random"},
      AsCount(1, QuerySpec::kMostPerPerson)};

  Single<bool> intervals{
      this,
      {"--intervals", "on|off", "With off, write no _low and _high, and spend nothing on them"},
      AsChoice<bool>({{"on", true}, {"off", false}})};
  Single<double> selection_share{
      this,
      {"--selection-share", "S", "The part of the budget that selects groups (default 0.5)"},
      AsNumber(Rounding::kNearest)};
  Flag clip_counts{this, "--clip-counts",
                   "Write negative counts as 0, which biases small counts upward"};
  Single<PersonKeys> person_keys{
      this,
      {"--person-keys", "RULE",
       "For people such as aB and Ab, or 1.1 and 1.10. checked (default): stop. exact: two people, "
       "and listed groups match byte for byte too; one person under k spellings gets k times "
       "epsilon. merged: one person; two who are merged get the guarantee of a group of two"},
      AsWord(ParsePersonKeys)};
  Single<BadCells> bad_cells{
      this,
      {"--bad-cells", "stop|skip", "With skip, a row that cannot be read is left out and counted"},
      AsChoice<BadCells>({{"stop", BadCells::kStop}, {"skip", BadCells::kSkip}})};
  TableOptions table{this};
};

// Reads the list of groups, if there is one, and no rows.
absl::StatusOr<QuerySpec> ReadQuerySpec(const QueryOptions& options, const Budget& budget);

// A message of the library, with these options in place of the fields of QuerySpec.
std::string WithQueryOptionNames(std::string_view message);

}  // namespace optnoise::cli
