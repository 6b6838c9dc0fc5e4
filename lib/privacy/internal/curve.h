// The whole trade-off curve of a composition, pieced together from several tilts.
#pragma once

#include <vector>

#include "optnoise/lib/privacy/internal/composition.h"
#include "optnoise/lib/privacy/trade_off.h"

namespace optnoise::internal::accounting {

// The curve is tight around each of these deltas, and in the middle.
TradeOff CurveOf(const Composition& composition, Neighbours neighbours,
                 const std::vector<double>& deltas = {1e-3, 1e-12, 1e-30});

}  // namespace optnoise::internal::accounting
