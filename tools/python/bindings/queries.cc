// Queries over raw rows.
#include <algorithm>

#include "optnoise/mechanisms/queries/query.h"
#include "optnoise/tools/python/bindings/cells.h"
#include "optnoise/tools/python/bindings/keys.h"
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
    if (!(nb::isinstance<nb::tuple>(bounds) || nb::isinstance<nb::list>(bounds)) ||
        nb::len(bounds) != 2) {
      Raise(Invalid("the bounds of ", column, " must be (low, high), chosen without the data"));
    }
    columns.push_back({column, ReadDouble(bounds[0], "a bound", Rounding::kNearest),
                       ReadDouble(bounds[1], "a bound", Rounding::kNearest)});
  }
  return columns;
}

QuerySpec ReadSpec(const nb::dict& options) {
  const auto flag = [&](const char* name) { return ReadFlag(options[name], name); };
  const auto count = [&](const char* name) { return ReadCount(options[name], name); };
  const Budget budget = ReadBudget(options);
  QuerySpec spec = {.epsilon = budget.epsilon,
                    .delta = budget.delta,
                    .count = flag("count"),
                    .sums = ReadBounds(options["sum"]),
                    .means = ReadBounds(options["mean"]),
                    .grouped = !options["group_by"].is_none(),
                    .groups_per_person = count("groups_per_person"),
                    .rows_per_group = count("rows_per_group"),
                    .row_is_person = flag("row_is_person"),
                    .person_keys = Take(ParsePersonKeys(CellText(options["person_keys"]))),
                    .selection_share = ReadDouble(options["selection_share"], "selection_share",
                                                  Rounding::kNearest),
                    .clip_counts = flag("clip_counts")};
  if (spec.row_is_person != options["person"].is_none()) {
    Raise(Invalid("say who is protected, with either person=COLUMN or row_is_person=True"));
  }
  if (!options["groups"].is_none()) spec.public_groups = ReadTexts(options["groups"]);
  return spec;
}

class TableQuery {
 public:
  explicit TableQuery(const nb::dict& options)
      : spec_(ReadSpec(options)),
        query_(Take(WithoutGil([this] { return Query::Create(spec_); }))),
        person_(ColumnName(options["person"])),
        group_(ColumnName(options["group_by"])) {}

  const Query& query() const { return query_; }

  // A batch is a list of columns: those of Query::columns, then the group's and the person's if the
  // query has them. One accumulator takes all batches. The result has no noise yet.
  nb::bytes Totals(nb::handle batches) const {
    Accumulator accumulator = Take(query_.NewAccumulator());
    size_t rows = 0;
    KeyColumns keys = {KeyColumn(group_), KeyColumn(person_)};
    for (const nb::handle batch : batches) rows += AddBatch(batch, rows, keys, accumulator);
    const absl::StatusOr<PartialResult> finished = WithoutGil([&] { return accumulator.Finish(); });
    CheckRow(finished.status(), accumulator);
    const std::string totals = Take(WithoutGil([&] { return finished->Serialize(); }));
    return nb::bytes(totals.data(), totals.size());
  }

  // A missing person gets an empty key, and is refused by Totals.
  nb::list PersonKeys(nb::handle column) const {
    nb::list keys;
    for (const std::string& person : ReadTexts(column)) {
      const std::string key = query_.PersonKey(person).value_or("");
      keys.append(nb::bytes(key.data(), key.size()));
    }
    return keys;
  }

  // The groups' names, and (value, low, high) of each figure of each group, in one flat array.
  nb::tuple Release(const nb::list& parts, const Ledger* ledger, const std::string& label) const {
    PartialResult totals = Merge(parts);
    const ReleasedTable table = Take(WithoutGil([&] {
      return ledger == nullptr ? query_.Release(std::move(totals))
                               : query_.Release(std::move(totals), *ledger, label);
    }));
    nb::list groups;
    std::vector<double> figures;
    for (const ReleasedRow& row : table) {
      groups.append(ToPythonText(row.group));
      for (const Figure& one : row.figures)
        figures.insert(figures.end(), {one.value, one.low, one.high});
    }
    return nb::make_tuple(groups, ToNumpy(std::move(figures)));
  }

  nb::dict InsecureTotals(const nb::list& parts) const {
    nb::dict groups;
    for (const InsecureGroupTotals& group : Take(Merge(parts).InsecureTotals())) {
      nb::list sums;
      for (const auto& column : group.sums) sums.append(ToFraction(column.sum));
      groups[ToPythonText(group.group)] = nb::make_tuple(group.people, group.rows, sums);
    }
    return groups;
  }

 private:
  struct KeyColumns {
    KeyColumn groups;
    KeyColumn people;
  };

  // Rounding a cell cannot break the guarantee, since it is clamped afterwards. It can change the
  // answer only where the bounds reach past 2^53.
  bool HasWideBounds(const std::string& column) const {
    const auto wide = [&](const BoundedColumn& bounds) {
      return bounds.column == column && std::max(-bounds.low, bounds.high) > 0x1p53;
    };
    return std::any_of(spec_.sums.begin(), spec_.sums.end(), wide) ||
           std::any_of(spec_.means.begin(), spec_.means.end(), wide);
  }

  void CheckRow(const absl::Status& status, const Accumulator& accumulator) const {
    if (status.ok()) return;
    ColumnPlace{spec_.row_is_person ? group_ : person_}.Refuse(accumulator.refused_row(),
                                                               Concat(status.message()));
  }

  size_t AddBatch(nb::handle batch, size_t first_row, KeyColumns& keys,
                  Accumulator& accumulator) const {
    std::vector<std::vector<double>> columns;
    for (const std::string& name : query_.columns()) {
      columns.push_back(ReadNumbers(batch[columns.size()], {name, first_row}, HasWideBounds(name)));
    }
    size_t next = columns.size();
    std::vector<std::string> groups;
    std::vector<std::string> people;
    if (spec_.grouped) groups = keys.groups.Read(batch[next++]);
    if (!spec_.row_is_person) people = keys.people.Read(batch[next]);
    const size_t rows = nb::len(nb::object(batch[0]));

    const ReleasedGil released;
    std::vector<double> values(columns.size());
    QueryRow row = {.values = values};
    for (size_t at = 0; at < rows; ++at) {
      for (size_t i = 0; i < values.size(); ++i) values[i] = columns[i].at(at);
      if (spec_.grouped) row.group = groups.at(at);
      if (!spec_.row_is_person) row.person = people.at(at);
      row.number = static_cast<int64_t>(first_row + at);
      CheckRow(accumulator.Add(row), accumulator);
    }
    return rows;
  }

  PartialResult Merge(const nb::list& parts) const {
    PartialResult totals = Take(Take(query_.NewAccumulator()).Finish());
    for (const nb::handle part : parts) {
      const auto bytes = nb::cast<nb::bytes>(part);
      const std::string_view view(bytes.c_str(), bytes.size());
      Check(WithoutGil([&] { return totals.Merge(Take(query_.ReadPartial(view))); }));
    }
    return totals;
  }

  QuerySpec spec_;
  Query query_;
  std::string person_;
  std::string group_;
};

}  // namespace

void BindQueries(nb::module_& module) {
  nb::class_<TableQuery>(module, "Query")
      .def(nb::init<const nb::dict&>())
      .def("_totals", &TableQuery::Totals)
      .def("_person_keys", &TableQuery::PersonKeys)
      .def("_release", &TableQuery::Release, "parts"_a, "ledger"_a.none(), "label"_a)
      .def("_insecure_totals", &TableQuery::InsecureTotals)
      .def("_figure_names", [](const TableQuery& self) { return self.query().figure_names(); })
      .def(
          "_group_key",
          [](const TableQuery& self, nb::handle group) {
            return ToPythonText(self.query().GroupKey(CellText(group)).value_or(""));
          },
          nb::arg().none())
      .def(
          "_check_charge",
          [](const TableQuery& self, const Ledger& ledger, const std::string& label) {
            Check(ledger.CheckCharge(self.query().cost(), label));
          },
          ReleasesGil())
      .def_prop_ro(
          "mechanism", [](const TableQuery& self) { return self.query().mechanism(); },
          "The noise that was chosen, such as 'hourglass'.");
}

}  // namespace optnoise::python
