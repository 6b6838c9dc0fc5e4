// A linear statistic whose limit on a person is chosen privately, once for all its tables.
//
// The histograms of the design are laid end to end, each times a public whole number, and that one
// vector is scaled and measured like the cells of a single table. So its privacy is that of
// MeasureScaledTotal, and all that follows here is post-processing.
#pragma once

#include "optnoise/mechanisms/publication/parts/internal/linear_statistic.h"
#include "optnoise/mechanisms/publication/parts/internal/part.h"

namespace optnoise::internal {

// `effort` is as in PlanWorkload.
MadePart MakeScaledPart(LinearStatistic statistic, const Budget& budget, double effort);

}  // namespace optnoise::internal
