// The weights that a table's rows may carry.
#pragma once

#include <cmath>

#include "optnoise/lib/support/status.h"

namespace optnoise::internal {

inline absl::Status CheckWeight(double weight, double total_so_far) {
  if (weight < 0) return Invalid("a weight must not be negative");
  if (!std::isfinite(total_so_far + weight)) return Invalid("weights and their sum must be finite");
  return absl::OkStatus();
}

inline absl::Status CheckTotalWeight(double total) {
  return total > 0 ? absl::OkStatus() : Invalid("the table has no rows with a weight above 0");
}

}  // namespace optnoise::internal
