// A linear statistic whose limit on a person is known, measured as the planner designs it.
#pragma once

#include "optnoise/mechanisms/publication/parts/internal/linear_statistic.h"
#include "optnoise/mechanisms/publication/parts/internal/part.h"

namespace optnoise::internal {

// The mu^2 that a budget allows Gaussian noise, rounded down. It is 0 without a delta.
absl::StatusOr<double> MuSquaredWithin(const Budget& budget);

// With the better of pure and Gaussian noise. `effort` is as in PlanWorkload.
MadePart MakeBoundedPart(LinearStatistic statistic, const Budget& budget, double effort);

}  // namespace optnoise::internal
