// A comparison's plans, without the attacker's figures or the advice.
#pragma once

#include <absl/status/statusor.h>

#include "optnoise/optimizer/comparison/comparison.h"

namespace optnoise::internal {

absl::StatusOr<Comparison> PlanSideBySide(const ComparisonRequest& asked, double epsilon);

}  // namespace optnoise::internal
