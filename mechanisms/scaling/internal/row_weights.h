// One weight for all of a person's rows, for statistics such as means that compare rows with rows.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/status/statusor.h>

#include <cstdint>

#include "optnoise/mechanisms/queries/released_table.h"
#include "optnoise/mechanisms/scaling/internal/limit_choice.h"

namespace optnoise::internal {

inline constexpr int64_t kFullRowWeight = 1 << 20;

// The greatest weight, out of kFullRowWeight, that brings `size` rows within `limit`.
int64_t RowWeightFor(double size, double limit);

struct RowWeights {
  PersonLimit limit;
  absl::flat_hash_map<uint32_t, int64_t> of_class;  // Private. Giants have 0.
  ChosenLimit chosen;
  double scaled_away = 0;  // As GroupTotals has it.
};

// `rows` is the tally of rows by size class. The purse is left with what the statistics may spend.
// Without intervals nothing is spent on telling how much was scaled away.
absl::StatusOr<RowWeights> ChooseRowWeights(const Tally& rows, double gaussian_handicap,
                                            bool intervals, Purse& purse);

}  // namespace optnoise::internal
