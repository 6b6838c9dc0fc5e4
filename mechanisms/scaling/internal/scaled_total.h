// Measures one total over a table's cells, with each person scaled to a limit chosen privately.
//
// Write a person's contribution as z C u, where C is the limit and u has norm 1. They move three
// things, which all get the same independent noise:
//
//   kept      w z u        their cells, times a weight w that is 1 up to the limit
//   slack     s u          what someone under the limit leaves unused, spent on their shape
//   removed   (1 - w) q    the total that the weight took away; q is their L1 size over a giant's
//
// w and s are as large as they can be while the three together have norm 1, in L1 under Laplace
// noise and L2 under Gaussian noise. So the sensitivity is that of the kept cells alone, and the
// other two are free. A giant moves only `removed`, and by less: see limit_choice.h.
//
// `removed` is drawn last, over the cells that are shown. Each person's division of the norm is
// fixed before any of the three is drawn, so their costs still add up to the allowance.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "optnoise/mechanisms/scaling/internal/limit_choice.h"

namespace optnoise::internal {

// A person's norm in the measured whole numbers. It leaves each class's multiplier 24 binary digits
// at the limit, and 2^40 people fit in 128 bits.
inline constexpr double kWholeNorm = 0x1p62;

// What one unit of a size class adds to each of the three measurements.
struct ClassMultipliers {
  int64_t kept = 0;
  int64_t slack = 0;
  int64_t removed = 0;
};
ClassMultipliers MultipliersOf(uint32_t size_class, const PersonLimit& limit);

// All of it is safe to publish, and in the total's own units.
struct NoisyScaledTotal {
  PersonLimit limit;
  bool whole = false;
  std::vector<uint32_t> cells;  // Those that are shown.
  std::vector<double> kept;     // For each of them.
  std::vector<double> slack;
  double deviation = 0;  // Of the noise on each of those.
  double bar_in_deviations = 0;
  double removed_above_zero = 0;  // The sizes of the positive and negative amounts taken away.
  double removed_below_zero = 0;
  double removed_deviation = 0;
  // If the cells were selected here: by how many deviations each passed the threshold.
  std::vector<double> margins;
};

absl::StatusOr<NoisyScaledTotal> MeasureScaledTotal(const Tally& tally, std::vector<uint32_t> cells,
                                                    LimitQuestion question, Purse purse);

// For a count whose cells, numbered below `cell_count`, come from the rows. It shows those where
// kept and slack together pass a threshold, which weighs every person about alike, so selection
// costs only a delta: the chance that any cell that only one person has is shown. See
// group_threshold.h.
absl::StatusOr<NoisyScaledTotal> SelectByScaledTotal(const Tally& tally, size_t cell_count,
                                                     LimitQuestion question, Purse purse,
                                                     double delta);

// The threshold on kept + slack_weight * slack, and the standard deviation of that sum's noise,
// both in limits.
struct ScaledThreshold {
  ScaledThreshold(Allowance allowance, double cells_of_person, double delta);
  double slack_weight;
  double threshold;
  double deviation;
};

}  // namespace optnoise::internal
