// What a query will do, told from its public parameters before any row is read.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace optnoise {

struct FigureForecast {
  std::string figure;
  std::string noise;  // Such as "staircase", or "laplace or gaussian" if the rows will decide.
  double standard_deviation = 0;
  double error_bar = 0;  // The noise stays within this 95% of the time.
  // Empty if the two figures above stand as they are. Otherwise how to read them, such as "times
  // the limit that is chosen" or "divided by the group's rows".
  std::string unit = {};
};

struct QueryForecast {
  std::vector<FigureForecast> figures;
  // If groups are selected: how many people, each in as many groups as the limit allows or else in
  // that one alone, give a group an even chance of being shown, and a chance of 99%.
  std::optional<double> people_for_even_chance = {};
  std::optional<double> people_for_near_certainty = {};
  // If limits are chosen: with fewer people than about this in all, intervals are open.
  std::optional<double> people_for_closed_intervals = {};
  // The above and the attacker's power, in sentences.
  std::vector<std::string> notes = {};
};

}  // namespace optnoise
