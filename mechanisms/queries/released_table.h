// What a query publishes.
#pragma once

#include <string>
#include <vector>

namespace optnoise {

// The interval holds the figure of the bounded data at least 95% of the time, for this figure
// alone. It does not cover what clamping and the limits for a person took away.
struct Figure {
  double value = 0;
  double low = 0;
  double high = 0;
};

struct ReleasedRow {
  std::string group;            // Empty if the query is not grouped.
  std::vector<Figure> figures;  // One for each of Query::figure_names().
};

// Listed groups come in the list's order. Selected ones are sorted by name, numbers first.
using ReleasedTable = std::vector<ReleasedRow>;

}  // namespace optnoise
