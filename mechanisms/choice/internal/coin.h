// Exact coins of chance exp(-gap), in two parts: 2^-halvings, which callers get from whole numbers,
// and the rest.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include <algorithm>
#include <numbers>

#include "optnoise/lib/numbers/rational.h"
#include "optnoise/lib/random/bit_source.h"

namespace optnoise::internal {

// A near gap is within this of the exact gap, which is not negative.
inline constexpr double kGapTolerance = 0x1p-30;
// Far above that tolerance and the error of the few operations on doubles that follow it.
inline constexpr double kCoinMargin = 0x1p-24;

// A whole number h from 0 to `most` with exp(-gap) <= 2^-h, and about the greatest.
inline int Halvings(double near_gap, int most) {
  const double halvings = (near_gap - kCoinMargin) * std::numbers::log2e;
  // Clamped as an integer, since g++ clamps a double with a branch that is hard to predict.
  const int whole = static_cast<int>(std::min(halvings, 1e9));
  return std::min(std::max(whole, 0), most);
}

// True with chance 2^halvings exp(-gap), which is at most 1. A near gap need not be near if both it
// and the gap are above halvings + 2. It needs DefaultFloatingPoint installed.
absl::StatusOr<bool> FlipRest(double near_gap, absl::FunctionRef<Rational()> gap, int halvings,
                              BitSource& bits);

}  // namespace optnoise::internal
