// What a query publishes. All of it is covered by the query's guarantee.
#pragma once

#include <string>
#include <vector>

namespace optnoise {

// A value that the data cannot support is NaN, and an open end of the interval is infinite.
//
// Under limits and bounds that the user gave, the interval holds the figure of the bounded data at
// least 95% of the time. Under limits that were chosen, it also allows for what was scaled away.
struct Figure {
  double value = 0;
  double low = 0;
  double high = 0;
  double variance = 0;  // Of the error of a count or a sum. Otherwise 0.
};

struct ReleasedRow {
  std::string group;                     // The first of `groups`, or empty.
  std::vector<Figure> figures;           // One for each of Query::figure_names().
  std::vector<std::string> groups = {};  // One for each group column.
};

// A limit on each person, chosen privately.
struct ChosenLimit {
  std::string figure;  // Whose limit it is, such as "count". Means and quantiles share "rows".
  int norm = 1;        // 1 limits the sum of a person's sizes in the groups, 2 the root of squares.
  double limit = 0;
  // About what share of the total was scaled away, from 0 to 1. NaN if too few people can tell.
  double scaled_away = 0;
};

// Bounds on a column's values, chosen privately.
struct ChosenBounds {
  std::string column;
  double low = 0;
  double high = 0;
};

// Listed groups come in the list's order. Selected ones are sorted by name, numbers first.
struct ReleasedTable : std::vector<ReleasedRow> {
  std::vector<ChosenLimit> limits;
  std::vector<ChosenBounds> bounds;
  // In sentences: what was chosen, and why a figure is blank or an interval open.
  std::vector<std::string> notes;
};

}  // namespace optnoise
