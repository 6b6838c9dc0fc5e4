// A comparison in plain words.
#pragma once

#include <string>

#include "optnoise/optimizer/comparison/comparison.h"

namespace optnoise::internal {

std::string Recommendation(const Comparison& comparison);
std::string LossInWords(const Loss& loss);

}  // namespace optnoise::internal
