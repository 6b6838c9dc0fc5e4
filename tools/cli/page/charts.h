// What the comparison page plots.
#pragma once

#include <string>
#include <vector>

#include "optnoise/tools/cli/comparison/comparison.h"
#include "optnoise/tools/cli/page/plot.h"

namespace optnoise::cli {

// The comparisons that were asked for, among others over a wide range of epsilon, in rising order.
std::vector<Comparison> SweepEpsilon(const NoiseChoice& noise, std::vector<Comparison> asked);

Plot ErrorChart(const std::vector<Comparison>& sweep);
Plot GainChart(const std::vector<Comparison>& sweep);
Plot DensityChart(const Comparison& comparison);
Plot TradeOffChart(const Comparison& comparison);

}  // namespace optnoise::cli
