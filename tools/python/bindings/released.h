// What a query forecasts and releases, as Python objects.
#pragma once

#include <absl/types/span.h>

#include <string>
#include <vector>

#include "optnoise/mechanisms/queries/forecast.h"
#include "optnoise/mechanisms/queries/released_table.h"
#include "optnoise/tools/python/bindings/bindings.h"

namespace optnoise::python {

nb::list TextList(const std::vector<std::string>& texts);
// A tuple for each, in the order of FigureForecast in _released.py.
nb::list FigureForecastList(absl::Span<const FigureForecast> figures);
nb::dict ForecastFields(const QueryForecast& forecast);
// The limits and bounds that were chosen, and the notes.
nb::dict ChoiceFields(const ReleasedTable& table);

// For to_columns in _released.py: a list for each group column, and a flat array of columns with
// the value, the low end and the high end of each figure. `listed` has a list for each group
// column, of the objects that its groups are to come back as. Other groups come as text.
nb::tuple ReleasedColumns(absl::Span<const ReleasedRow> rows, size_t figure_count,
                          const nb::list& listed);

}  // namespace optnoise::python
