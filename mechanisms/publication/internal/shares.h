// Divides a budget among the parts of a publication, for the least weighted variance.
#pragma once

#include <absl/status/statusor.h>

#include <vector>

#include "optnoise/lib/privacy/budget.h"
#include "optnoise/mechanisms/publication/internal/division.h"

namespace optnoise::internal {

// The shares add up exactly: to the budget itself, or to a mu^2 and a delta that together keep it.
absl::StatusOr<std::vector<Budget>> ShareBudget(const std::vector<PartRequest>& parts,
                                                const Budget& budget);

}  // namespace optnoise::internal
