// The one step from exact totals to a private table. query_plan.h says why it is private.
#pragma once

#include <absl/status/statusor.h>

#include <string>

#include "optnoise/mechanisms/accumulation/internal/table_totals.h"
#include "optnoise/mechanisms/queries/forecast.h"
#include "optnoise/mechanisms/queries/released_table.h"

namespace optnoise::internal {

absl::StatusOr<ReleasedTable> ReleaseTotals(const TableTotals& totals);

// What it will do, from the plan alone.
absl::StatusOr<QueryForecast> ForecastOf(const QueryPlan& plan);
std::string MechanismOf(const QueryPlan& plan);

}  // namespace optnoise::internal
