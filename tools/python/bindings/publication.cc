// Sets of tables under one budget.
#include "optnoise/mechanisms/publication/publication.h"

#include <algorithm>

#include "optnoise/tools/python/bindings/cells.h"
#include "optnoise/tools/python/bindings/ledger.h"
#include "optnoise/tools/python/bindings/released.h"
#include "optnoise/tools/python/bindings/table.h"
#include "optnoise/tools/report/publication_page.h"

namespace optnoise::python {
namespace {

// `plan` is the text of a dict, or else the path of a file. `amounts` replaces its budget.
Publication MakePublication(const nb::bytes& plan, bool is_path,
                            const std::optional<nb::dict>& amounts) {
  const std::string text(plan.c_str(), plan.size());
  const std::optional<Budget> budget = amounts ? std::optional(ReadBudget(*amounts)) : std::nullopt;
  return Take(WithoutGil([&]() -> absl::StatusOr<Publication> {
    OPTNOISE_ASSIGN_OR_RETURN(PublicationPlan read, is_path
                                                        ? PublicationPlan::Read(text)
                                                        : PublicationPlan::Parse(text, "", "."));
    read.budget = budget.value_or(read.budget);
    return Publication::Create(std::move(read));
  }));
}

nb::list ColumnsRead(const Publication& publication) {
  std::vector<std::string> names;
  for (const ColumnRequest& request : publication.requests()) {
    if (std::count(names.begin(), names.end(), request.name) == 0) names.push_back(request.name);
  }
  return TextList(names);
}

nb::dict PublicationForecastFields(const Publication& publication) {
  const PublicationForecast forecast = Take(WithoutGil([&] { return publication.Forecast(); }));
  nb::list tables;
  for (const TableForecast& table : forecast.tables) {
    tables.append(
        nb::make_tuple(table.name, table.cells, table.variance, FigureForecastList(table.figures)));
  }
  nb::dict fields;
  fields["tables"] = tables;
  fields["loss"] = forecast.loss;
  fields["loss_of_even_split"] = forecast.loss_of_even_split;
  fields["lower_bound"] = forecast.lower_bound;
  fields["notes"] = TextList(forecast.notes);
  return fields;
}

// There is at least one part.
PublicationTotals MergeTotals(const Publication& publication, const std::vector<nb::bytes>& parts) {
  std::optional<PublicationTotals> totals;
  for (const nb::bytes& part : parts) {
    const std::string_view bytes(part.c_str(), part.size());
    PublicationTotals read = Take(WithoutGil([&] { return publication.ReadPartial(bytes); }));
    if (totals) {
      Check(WithoutGil([&] { return totals->Merge(std::move(read)); }));
    } else {
      totals = std::move(read);
    }
  }
  if (!totals) Raise(Invalid("there are no totals to merge"));
  return *std::move(totals);
}

// For each table its name, group columns, figures' names and ReleasedColumns; what was chosen; and
// the report. `listed` has the objects that list each column's values. The charge comes last.
nb::tuple ReleaseTables(const Publication& publication, PublicationTotals& totals,
                        const nb::dict& listed, const Ledger* ledger, const std::string& label) {
  const PublishedTables published =
      Take(WithoutGil([&] { return publication.Release(std::move(totals)); }));
  const std::string page =
      Take(WithoutGil([&] { return PublicationPage(publication, published); }));
  nb::list tables;
  for (const PublishedTable& table : published.tables) {
    nb::list objects;
    for (const std::string& column : table.group_columns)
      objects.append(listed.attr("get")(ToPythonText(column), nb::list()));
    tables.append(nb::make_tuple(table.name, TextList(table.group_columns),
                                 TextList(table.figure_names),
                                 ReleasedColumns(table.rows, table.figure_names.size(), objects)));
  }
  nb::tuple all = nb::make_tuple(
      tables, ChoiceFields({{}, published.limits, published.bounds, published.notes}),
      ToPythonText(page));
  if (ledger == nullptr) return all;
  Check(WithoutGil([&] {
    return ledger->Charge(publication.cost(), label, publication.mechanism(),
                          publication.guarantee());
  }));
  return all;
}

}  // namespace

void BindPublication(nb::module_& module) {
  module.def("cell_texts", [](const nb::list& cells) { return TextList(ReadTexts(cells)); });
  nb::class_<PublicationTotals>(module, "PublicationTotals")
      .def("_bytes",
           [](const PublicationTotals& self) {
             const std::string bytes = Take(WithoutGil([&] { return self.Serialize(); }));
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def("_report",
           [](const PublicationTotals& self) { return ReportFields(Take(self.Report())); });
  nb::class_<Publication>(module, "Publication")
      .def(
          "__init__",
          [](Publication* self, const nb::bytes& plan, bool is_path,
             const std::optional<nb::dict>& amounts) {
            new (self) Publication(MakePublication(plan, is_path, amounts));
          },
          "plan"_a, "is_path"_a, "amounts"_a.none())
      .def("_toml", [](const Publication& self) { return self.plan().ToToml(); })
      .def("_columns", ColumnsRead)
      .def("_forecast", PublicationForecastFields)
      .def("_read",
           [](const Publication& self, nb::handle table) {
             return ReadTable(table, [&](TableSource& rows) { return self.Read(rows); });
           })
      .def("_merge", MergeTotals)
      .def("_person_keys",
           [](const Publication& self, nb::handle column) { return PersonKeysOf(self, column); })
      .def("_release", ReleaseTables, "totals"_a, "listed"_a, "ledger"_a.none(), "label"_a)
      .def("_check_charge",
           [](const Publication& self, const Ledger& ledger, const std::string& label) {
             Check(WithoutGil(
                 [&] { return ledger.CheckCharge(self.cost(), label, self.guarantee()); }));
           })
      .def_prop_ro("guarantee", &Publication::guarantee,
                   "What all the tables promise together, for account().")
      .def_prop_ro("mechanism", &Publication::mechanism,
                   "The noise that was chosen, such as 'geometric marginals'.");
}

}  // namespace optnoise::python
