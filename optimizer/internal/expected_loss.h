#pragma once

#include "optnoise/lib/noise/internal/noise.h"
#include "optnoise/optimizer/loss.h"

namespace optnoise::internal {

// The size of noise from which the rounded error of a real can exceed `threshold`: half a cell
// less. Where that changes the chance by under 1e-4 of itself, it is the threshold.
double ThresholdBeforeRounding(const Noise& noise, double threshold);

// Of one value. Not finite if the mean diverges or overflows.
double RealLoss(const Noise& noise, const Loss& loss);
// The same for `scale` times the noise, rounded to a whole number and measured in units of `scale`.
double RoundedLoss(const Noise& noise, const Loss& loss, double scale = 1);

}  // namespace optnoise::internal
