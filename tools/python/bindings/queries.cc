// Queries over raw rows.
#include <algorithm>

#include "optnoise/lib/tables/csv/group_list.h"
#include "optnoise/mechanisms/queries/query.h"
#include "optnoise/tools/python/bindings/cells.h"
#include "optnoise/tools/python/bindings/numbers.h"
#include "optnoise/tools/python/bindings/query_spec.h"
#include "optnoise/tools/python/bindings/released.h"
#include "optnoise/tools/python/bindings/table.h"

namespace optnoise::python {
namespace {

class TableQuery {
 public:
  explicit TableQuery(const nb::dict& options) : TableQuery(ReadQuerySpec(options)) {}

  const Query& query() const { return query_; }
  const std::vector<std::string>& columns() const { return columns_; }

  PartialResult Read(nb::handle table) const {
    return ReadTable(table, [&](TableSource& rows) { return query_.Read(rows); });
  }

  PartialResult Merge(const std::vector<nb::bytes>& parts) const {
    PartialResult totals = Take(Take(query_.NewAccumulator()).Finish());
    for (const nb::bytes& part : parts) {
      const std::string_view bytes(part.c_str(), part.size());
      Check(WithoutGil([&] { return totals.Merge(Take(query_.ReadPartial(bytes))); }));
    }
    return totals;
  }

  nb::list PersonKeys(nb::handle column) const { return PersonKeysOf(query_, column); }

  nb::tuple Release(PartialResult& totals, const nb::list& listed, const Ledger* ledger,
                    const std::string& label) const {
    const ReleasedTable table = Take(WithoutGil([&] {
      return ledger == nullptr ? query_.Release(std::move(totals))
                               : query_.Release(std::move(totals), *ledger, label);
    }));
    return nb::make_tuple(ReleasedColumns(table, query_.figure_names().size(), listed),
                          ChoiceFields(table));
  }

 private:
  explicit TableQuery(const QuerySpec& spec)
      : query_(Take(WithoutGil([&] { return Query::Create(spec); }))) {
    const auto add = [&](const std::string& name) {
      if (std::count(columns_.begin(), columns_.end(), name) == 0) columns_.push_back(name);
    };
    if (!spec.row_is_person) add(spec.person);
    for (const GroupColumn& group : spec.group_by) add(group.column);
    for (const RowFilter& filter : spec.where) add(filter.column);
    for (const std::string& name : query_.columns()) add(name);
  }

  Query query_;
  std::vector<std::string> columns_;  // All that are read, with the person's first.
};

void BindTotals(nb::module_& module) {
  nb::class_<PartialResult>(module, "Totals")
      .def("_bytes",
           [](const PartialResult& self) {
             const std::string bytes = Take(WithoutGil([&] { return self.Serialize(); }));
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def("_report", [](const PartialResult& self) { return ReportFields(Take(self.Report())); })
      .def("_insecure_totals", [](const PartialResult& self) {
        nb::dict groups;
        for (const InsecureGroupTotals& group : Take(self.InsecureTotals())) {
          nb::list sums;
          for (const auto& column : group.sums) sums.append(ToFraction(column.sum));
          groups[ToPythonText(group.group)] = nb::make_tuple(group.people, group.rows, sums);
        }
        return groups;
      });
}

}  // namespace

void BindQueries(nb::module_& module) {
  BindTotals(module);
  module.def("read_group_list", [](const nb::bytes& path, const std::vector<std::string>& columns) {
    nb::list rows;
    for (const auto& row : Take(ReadGroupList(CellText(path), columns))) rows.append(TextList(row));
    return rows;
  });
  nb::class_<TableQuery>(module, "Query")
      .def(nb::init<const nb::dict&>())
      .def("_read", &TableQuery::Read)
      .def("_merge", &TableQuery::Merge)
      .def("_person_keys", &TableQuery::PersonKeys)
      .def("_release", &TableQuery::Release, "totals"_a, "listed"_a, "ledger"_a.none(), "label"_a)
      .def("_columns", [](const TableQuery& self) { return TextList(self.columns()); })
      .def("_figure_names",
           [](const TableQuery& self) { return TextList(self.query().figure_names()); })
      .def("_forecast",
           [](const TableQuery& self) {
             return ForecastFields(Take(WithoutGil([&] { return self.query().Forecast(); })));
           })
      .def("_check_charge",
           [](const TableQuery& self, const Ledger& ledger, const std::string& label) {
             const Query& query = self.query();
             Check(WithoutGil(
                 [&] { return ledger.CheckCharge(query.cost(), label, query.guarantee()); }));
           })
      .def_prop_ro(
          "guarantee", [](const TableQuery& self) { return self.query().guarantee(); },
          "What one release promises, for account().")
      .def_prop_ro(
          "mechanism", [](const TableQuery& self) { return self.query().mechanism(); },
          "The noise that was chosen, such as 'hourglass'.");
}

}  // namespace optnoise::python
