// Epsilon-private noise for one value that moves by at most `step`.
#pragma once

#include <absl/functional/function_ref.h>

#include <memory>

#include "optnoise/lib/noise/internal/scalar/staircase.h"
#include "optnoise/optimizer/internal/families.h"

namespace optnoise::internal {

// Laplace noise, or the geometric for whole numbers. The guarantee is that of one value.
Choice LaplaceFor(double epsilon, double step, bool whole);

// The problem's best staircase once it is cut for `delta`, which may be 0.
StaircaseNoise StaircaseFor(const Problem& problem, double epsilon, double delta);
std::vector<std::pair<std::string, double>> ParametersOf(const StaircaseNoise& staircase);

}  // namespace optnoise::internal
