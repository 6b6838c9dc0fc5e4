#pragma once

#include "optnoise/lib/noise/noise.h"
#include "optnoise/optimizer/loss.h"

namespace optnoise {

// Of one value, with the noise rounded if `whole`. Not finite if the mean diverges or overflows.
double ExpectedLoss(const Noise& noise, const Loss& loss, bool whole);

}  // namespace optnoise
