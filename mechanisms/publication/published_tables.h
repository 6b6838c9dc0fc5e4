// What a publication releases, and what it can tell before reading a row.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "optnoise/mechanisms/queries/forecast.h"
#include "optnoise/mechanisms/queries/released_table.h"

namespace optnoise {

struct PublishedTable {
  std::string name;
  std::vector<std::string> group_columns;
  std::vector<std::string> figure_names;  // As in Query::figure_names().
  std::vector<ReleasedRow> rows;
};

// All of it is covered by the publication's guarantee.
struct PublishedTables {
  std::vector<PublishedTable> tables;  // In the plan's order.
  std::vector<ChosenLimit> limits;
  std::vector<ChosenBounds> bounds;
  // In sentences: what was chosen, and why a figure is blank or an interval open.
  std::vector<std::string> notes;
};

struct TableForecast {
  std::string name;
  std::optional<size_t> cells = {};  // Unknown if groups are selected.
  // The mean variance of a count, if the table has one. See its FigureForecast::unit.
  std::optional<double> variance = {};
  std::vector<FigureForecast> figures = {};  // Their root mean squares over the cells.
};

struct PublicationForecast {
  std::vector<TableForecast> tables;
  // These three are about counts: the weighted mean of the tables' variances, the same if every
  // figure of every table had an equal share of the budget, and a value that no unbiased linear
  // estimate goes under with the Gaussian noise that the counts can buy.
  std::optional<double> loss = {};
  std::optional<double> loss_of_even_split = {};
  std::optional<double> lower_bound = {};
  std::vector<std::string> notes = {};  // With the attacker's power.
};

}  // namespace optnoise
