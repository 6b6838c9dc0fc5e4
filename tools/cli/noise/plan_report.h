// A plan's figures, as `optimize` and `compare` print them.
#pragma once

#include "optnoise/optimizer/plan.h"
#include "optnoise/tools/cli/output/report.h"

namespace optnoise::cli {

Report PlanReport(const NoisePlan& plan);

}  // namespace optnoise::cli
