#include "optnoise/tools/python/bindings/released.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>

#include "optnoise/tools/python/bindings/cells.h"

namespace optnoise::python {
namespace {

// Gives a listed group back as the object that listed it, and any other as text.
class GroupObjects {
 public:
  explicit GroupObjects(nb::handle listed)
      : listed_(nb::cast<nb::list>(listed)), texts_(ReadTexts(listed)) {}

  nb::object operator()(const std::string& name) {
    // Rows mostly follow the list, and then no index is needed.
    if (next_ < texts_.size() && texts_[next_] == name) return listed_[next_++];
    if (places_.empty()) IndexTexts();
    const auto found = places_.find(name);
    return found == places_.end() ? ToPythonText(name) : nb::object(listed_[found->second]);
  }

 private:
  void IndexTexts() {
    for (size_t i = 0; i < texts_.size(); ++i) places_.try_emplace(texts_[i], i);
    for (size_t i = 0; i < texts_.size(); ++i) {
      places_.try_emplace(absl::StripAsciiWhitespace(texts_[i]), i);
    }
  }

  nb::list listed_;
  std::vector<std::string> texts_;
  size_t next_ = 0;
  absl::flat_hash_map<absl::string_view, size_t> places_;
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
    GroupObjects object_named(listed[column]);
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
