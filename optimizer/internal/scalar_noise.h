// Noise for one value at the given epsilon, with its tail cut if there is a delta.
#pragma once

#include "optnoise/optimizer/internal/forms.h"

namespace optnoise::internal {

// Laplace noise, or the geometric for whole numbers, for a value that moves by at most `step`.
FittedNoise LaplaceFor(double epsilon, double step, bool whole, double delta = 0);

// The staircase with the problem's least loss.
FittedNoise StaircaseFor(const NoiseProblem& problem, double epsilon, double delta = 0);

}  // namespace optnoise::internal
