#include "optnoise/tools/python/bindings/released.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>

#include "optnoise/tools/python/bindings/cells.h"

namespace optnoise::python {
namespace {

// Gives a listed group back as the object that listed it, and any other as text.
class GroupObjects {
 public:
  explicit GroupObjects(nb::handle listed) {
    const std::vector<std::string> texts = ReadTexts(listed);
    by_name_.reserve(texts.size());
    for (size_t i = 0; i < texts.size(); ++i) by_name_.try_emplace(texts[i], listed[i].ptr());
    for (size_t i = 0; i < texts.size(); ++i) {
      const absl::string_view trimmed = absl::StripAsciiWhitespace(texts[i]);
      if (trimmed.size() < texts[i].size()) by_name_.try_emplace(trimmed, listed[i].ptr());
    }
  }

  nb::object operator()(const std::string& name) const {
    const auto found = by_name_.find(name);
    return found == by_name_.end() ? ToPythonText(name) : nb::borrow(found->second);
  }

 private:
  absl::flat_hash_map<std::string, PyObject*> by_name_;
};

}  // namespace

nb::list TextList(const std::vector<std::string>& texts) {
  nb::list list;
  for (const std::string& text : texts) list.append(ToPythonText(text));
  return list;
}

nb::list FigureForecastList(absl::Span<const FigureForecast> figures) {
  nb::list list;
  for (const FigureForecast& one : figures) {
    list.append(nb::make_tuple(ToPythonText(one.figure), one.noise, one.standard_deviation,
                               one.error_bar, ToPythonText(one.unit)));
  }
  return list;
}

nb::dict ForecastFields(const QueryForecast& forecast) {
  nb::dict fields;
  fields["figures"] = FigureForecastList(forecast.figures);
  fields["people_for_even_chance"] = forecast.people_for_even_chance;
  fields["people_for_near_certainty"] = forecast.people_for_near_certainty;
  fields["people_for_closed_intervals"] = forecast.people_for_closed_intervals;
  fields["notes"] = TextList(forecast.notes);
  return fields;
}

nb::dict ChoiceFields(const ReleasedTable& table) {
  nb::dict limits;
  for (const ChosenLimit& chosen : table.limits) {
    nb::dict limit;
    limit["limit"] = chosen.limit;
    limit["norm"] = chosen.norm;
    limit["scaled_away"] = chosen.scaled_away;
    limits[ToPythonText(chosen.figure)] = limit;
  }
  nb::dict bounds;
  for (const ChosenBounds& chosen : table.bounds) {
    bounds[ToPythonText(chosen.column)] = nb::make_tuple(chosen.low, chosen.high);
  }
  nb::dict fields;
  fields["limits"] = limits;
  fields["bounds"] = bounds;
  fields["notes"] = TextList(table.notes);
  return fields;
}

nb::tuple ReleasedColumns(absl::Span<const ReleasedRow> rows, size_t figure_count,
                          const nb::list& listed) {
  nb::list groups;
  for (size_t column = 0; column < listed.size(); ++column) {
    const GroupObjects object_named(listed[column]);
    nb::list names;
    for (const ReleasedRow& row : rows) names.append(object_named(row.groups[column]));
    groups.append(names);
  }
  std::vector<double> numbers;
  numbers.reserve(3 * figure_count * rows.size());
  for (size_t i = 0; i < figure_count; ++i) {
    for (const auto part : {&Figure::value, &Figure::low, &Figure::high}) {
      for (const ReleasedRow& row : rows) numbers.push_back(row.figures[i].*part);
    }
  }
  return nb::make_tuple(groups, ToNumpy(std::move(numbers)));
}

}  // namespace optnoise::python
