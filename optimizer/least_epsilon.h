// The optimizer's inverse: how much privacy an error target costs.
#pragma once

#include "optnoise/optimizer/plan.h"

namespace optnoise {

// The plan with the least epsilon, to a relative 1e-9, whose expected loss is at most
// `target_loss`. `request.epsilon` is ignored.
absl::StatusOr<NoisePlan> PlanLeastEpsilon(std::string_view family, Request request,
                                           double target_loss, ValueType type = ValueType::kReal);

}  // namespace optnoise
