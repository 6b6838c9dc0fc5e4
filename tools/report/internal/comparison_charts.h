// What the comparison page plots.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "optnoise/optimizer/comparison/comparison.h"
#include "optnoise/tools/report/internal/plot.h"

namespace optnoise::internal {

// Comparisons at equal epsilons over a wide range, in rising order. It uses those in hand.
std::vector<Comparison> SweepEpsilon(const ComparisonRequest& asked,
                                     const std::vector<Comparison>& in_hand,
                                     const std::function<void(double)>& advance);

Plot ErrorChart(const std::vector<Comparison>& sweep);
Plot GainChart(const std::vector<Comparison>& sweep);
Plot DensityChart(const Comparison& comparison);
Plot TradeOffChart(const Comparison& comparison);

}  // namespace optnoise::internal
