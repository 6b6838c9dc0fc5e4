#pragma once

#include "optnoise/lib/noise/internal/noise.h"
#include "optnoise/optimizer/loss.h"

namespace optnoise::internal {

// The size of noise from which the rounded error of a real can exceed `threshold`: half a cell
// less. Where that changes the chance by under 1e-4 of itself, it is the threshold.
double ThresholdBeforeRounding(const Noise& noise, double threshold);

// Of one value, with the noise rounded if `whole`. Not finite if the mean diverges or overflows.
double ExpectedLoss(const Noise& noise, const Loss& loss, bool whole);

}  // namespace optnoise::internal
