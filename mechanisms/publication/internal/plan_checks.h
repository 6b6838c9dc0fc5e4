// What makes a plan valid, however it was written.
#pragma once

#include <absl/status/status.h>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "optnoise/mechanisms/publication/publication_plan.h"

namespace optnoise::internal {

// Errors begin with the plan's line.
absl::Status CheckPlan(const PublicationPlan& plan);

// Null if the plan does not describe it.
const PlanColumn* FindColumn(const PublicationPlan& plan, std::string_view name);
inline bool IsPublic(const PlanColumn& column) { return column.values || !column.bins.empty(); }

// Each column of the table's statistics, after the key that names it.
std::vector<std::pair<std::string, std::string>> ValueColumnsOf(const PlanTable& table);

// If a source's error is that it lacks a column, puts the line that asks for the column in front.
absl::Status WithLineOfMissingColumn(const PublicationPlan& plan, const absl::Status& error);

}  // namespace optnoise::internal
