#include "optnoise/tools/python/bindings/query_spec.h"

#include <cmath>
#include <string>
#include <vector>

#include "optnoise/tools/python/bindings/cells.h"
#include "optnoise/tools/python/bindings/ledger.h"
#include "optnoise/tools/python/bindings/numbers.h"

namespace optnoise::python {
namespace {

// A column's label in pandas may be any object.
std::string ColumnName(nb::handle label) { return CellText(nb::str(label)); }

// Any rounding is safe, because values are clamped to the very numbers that set the noise.
std::vector<BoundedColumn> ReadBounds(nb::handle bounds_by_column) {
  std::vector<BoundedColumn> columns;
  for (const auto [name, bounds] : nb::cast<nb::dict>(bounds_by_column)) {
    const std::string column = ColumnName(name);
    if (bounds.is_none()) {
      columns.push_back({column});
      continue;
    }
    if (!(nb::isinstance<nb::tuple>(bounds) || nb::isinstance<nb::list>(bounds)) ||
        nb::len(bounds) != 2) {
      Raise(Invalid("the bounds of ", column, " must be (low, high), chosen without the data"));
    }
    columns.push_back(
        Take(BoundedColumn::Between(column, ReadDouble(bounds[0], "a bound", Rounding::kNearest),
                                    ReadDouble(bounds[1], "a bound", Rounding::kNearest))));
  }
  return columns;
}

void ReadStatistics(const nb::dict& options, QuerySpec& spec) {
  spec.count = ReadFlag(options["count"], "count");
  spec.people = ReadFlag(options["people"], "people");
  spec.sums = ReadBounds(options["sum"]);
  spec.means = ReadBounds(options["mean"]);
  spec.medians = ReadBounds(options["median"]);
  spec.variances = ReadBounds(options["variance"]);
  spec.stddevs = ReadBounds(options["stddev"]);
  for (const auto [rank, columns] : nb::cast<nb::dict>(options["quantile"])) {
    for (BoundedColumn& column : ReadBounds(columns)) {
      spec.quantiles.push_back(
          {ReadDouble(rank, "a quantile's rank", Rounding::kNearest), std::move(column)});
    }
  }
  spec.intervals = ReadFlag(options["intervals"], "intervals");
  spec.clip_counts = ReadFlag(options["clip_counts"], "clip_counts");
}

void ReadPeople(const nb::dict& options, QuerySpec& spec) {
  spec.row_is_person = ReadFlag(options["row_is_person"], "row_is_person");
  if (spec.row_is_person != options["person"].is_none()) {
    Raise(Invalid("say who is protected, with either person=COLUMN or row_is_person=True"));
  }
  if (!spec.row_is_person) spec.person = ColumnName(options["person"]);
  spec.person_keys = Take(ParsePersonKeys(CellText(options["person_keys"])));
  const auto limit = [&](const char* name) -> std::optional<int64_t> {
    if (options[name].is_none()) return std::nullopt;
    return ReadCount(options[name], name);
  };
  spec.groups_per_person = limit("groups_per_person");
  spec.rows_per_group = limit("rows_per_group");
  spec.rows_per_person = limit("rows_per_person");
  for (const auto [name, total] : nb::cast<nb::dict>(options["total_per_person"])) {
    spec.totals_per_person.push_back(
        {ColumnName(name), ReadDouble(total, "total_per_person", Rounding::kNearest)});
  }
}

std::vector<double> ReadEdges(nb::handle edges) {
  std::vector<double> read;
  for (const nb::handle edge : edges) {
    const bool is_text = nb::isinstance<nb::str>(edge);
    if (is_text && (CellText(edge) == "inf" || CellText(edge) == "-inf")) {
      read.push_back(CellText(edge) == "inf" ? HUGE_VAL : -HUGE_VAL);
    } else if (!is_text && nb::hasattr(edge, "as_integer_ratio") && std::isinf(ReadFloat(edge))) {
      read.push_back(ReadFloat(edge));
    } else {
      read.push_back(ReadDouble(edge, "the edge of a bin", Rounding::kNearest));
    }
  }
  if (read.empty()) Raise(Invalid("bins need at least two edges"));
  return read;
}

void ReadGroups(const nb::dict& options, QuerySpec& spec) {
  const auto values = nb::cast<nb::dict>(options["values"]);
  const auto bins = nb::cast<nb::dict>(options["bins"]);
  for (const nb::handle label : options["group_by"]) {
    GroupColumn& column = spec.group_by.emplace_back(GroupColumn{ColumnName(label)});
    if (values.contains(label)) column.values = ReadTexts(values[label]);
    if (bins.contains(label)) column.bins = ReadEdges(bins[label]);
  }
  // Combinations come as a list for each column.
  for (const nb::handle listed : options["combinations"]) {
    std::vector<std::string> texts = ReadTexts(listed);
    if (!spec.combinations) spec.combinations.emplace(texts.size());
    for (size_t i = 0; i < texts.size(); ++i)
      spec.combinations->at(i).push_back(std::move(texts[i]));
  }
  spec.selection_share =
      ReadDouble(options["selection_share"], "selection_share", Rounding::kNearest);
}

}  // namespace

QuerySpec ReadQuerySpec(const nb::dict& options) {
  const Budget budget = ReadBudget(options);
  QuerySpec spec = {
      .epsilon = budget.epsilon, .delta = budget.delta, .mu_squared = budget.mu_squared};
  ReadStatistics(options, spec);
  ReadPeople(options, spec);
  ReadGroups(options, spec);
  for (const nb::handle filter : options["where"]) {
    spec.where.push_back(Take(RowFilter::Parse(CellText(filter))));
  }
  const std::string bad_cells = CellText(options["bad_cells"]);
  if (bad_cells != "stop" && bad_cells != "skip") Raise(Invalid("bad_cells must be stop or skip"));
  spec.bad_cells = bad_cells == "stop" ? BadCells::kStop : BadCells::kSkip;
  spec.totals_are_rows = ReadFlag(options["totals_are_rows"], "totals_are_rows");
  return spec;
}

}  // namespace optnoise::python
