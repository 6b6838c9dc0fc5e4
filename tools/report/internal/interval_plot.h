// One figure of a published table with its intervals. Words are HTML and only marks are stretched,
// so the plot reads the same at any width.
#pragma once

#include <string>
#include <string_view>

#include "optnoise/mechanisms/publication/published_tables.h"

namespace optnoise::internal {

// A few rows are listed with a bar each. Many are drawn from left to right along the group column
// `along`, in one panel for each value of the others. That comes sooner if the column is `ordered`.
std::string IntervalPlot(const PublishedTable& table, size_t figure, size_t along, bool ordered);
std::string_view IntervalPlotStyle();

}  // namespace optnoise::internal
