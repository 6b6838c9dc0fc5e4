// The list of statistics. Each claims the figures that it can give, of those that are still left.
#pragma once

#include "optnoise/mechanisms/statistics/internal/statistic.h"

// clang-format off
#define OPTNOISE_FOR_EACH_STATISTIC(X) \
  X(PlanQuantiles)                     \
  X(PlanVariances)                     \
  X(PlanCentredMeans)                  \
  X(PlanMomentsWithoutBounds)          \
  X(PlanBoundedTotals)                 \
  X(PlanPeople)                        \
  X(PlanScaledMeans)                   \
  X(PlanScaledTotals)
// clang-format on

namespace optnoise::internal {

#define OPTNOISE_DECLARE_STATISTIC(Plan) absl::Status Plan(StatisticPlanner& planner);
OPTNOISE_FOR_EACH_STATISTIC(OPTNOISE_DECLARE_STATISTIC)
#undef OPTNOISE_DECLARE_STATISTIC

}  // namespace optnoise::internal
