// The words of a plan's text that its reader, its writer and its checks share.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "optnoise/mechanisms/publication/publication_plan.h"

namespace optnoise::internal {

// In the order of each enum.
inline constexpr std::array<std::string_view, 3> kPersonKeyNames = {"checked", "exact", "merged"};
inline constexpr std::array<std::string_view, 2> kBadCellNames = {"stop", "skip"};

inline std::string FilterText(const RowFilter& filter) {
  constexpr std::array kSigns = {"=", "!=", "<", "<=", ">", ">="};
  return filter.column + kSigns[static_cast<size_t>(filter.comparison)] + filter.value;
}

// The statistics that take a list of columns.
using StatisticKey = std::pair<std::string_view, std::vector<std::string> PlanTable::*>;
inline constexpr std::array<StatisticKey, 5> kStatisticKeys = {{{"sum", &PlanTable::sum},
                                                                {"mean", &PlanTable::mean},
                                                                {"median", &PlanTable::median},
                                                                {"variance", &PlanTable::variance},
                                                                {"stddev", &PlanTable::stddev}}};

}  // namespace optnoise::internal
