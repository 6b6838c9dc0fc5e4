#include "optnoise/mechanisms/scaling/internal/row_weights.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/scaling/internal/size_class.h"

namespace optnoise::internal {
namespace {

constexpr double kShareForRemoved = 0.05;
static_assert(kShareForRemoved <= kGiantsShareLeft);

// Each person gives at most 1 to the rows that are kept and 3 to those that are removed, where 1
// stands for the most rows that anyone keeps.
absl::Status MeasureScaledAway(const Tally& rows, Allowance allowance, RowWeights& weights) {
  constexpr double kOne = 0x1p20;
  const PersonLimit& limit = weights.limit;
  const double most_kept = limit.gaussian ? limit.giant_size : limit.limit;
  std::array<absl::int128, 2> exact = {0, 0};
  for (const auto& [size_class, people] : rows.people()) {
    const double size = L1Size(size_class) / most_kept;
    const double weight = static_cast<double>(weights.of_class[size_class]) / kFullRowWeight;
    exact[0] += absl::int128(kOne * std::min(1.0, weight * size)) * people;
    exact[1] += absl::int128(kOne * std::min(3.0, (1 - weight) * size)) * people;
  }
  const IndependentNoise noise(allowance, 4 * kOne, 3.17 * kOne);
  OPTNOISE_ASSIGN_OR_RETURN(const std::vector<double> noisy, noise.AddTo(exact));
  // Intervals allow for removed rows lying at the very bounds, which is ample. So only what stands
  // out of the noise counts.
  const double deviation = noise.StandardDeviation();
  const double removed = std::max(0.0, noisy[1] - 2 * deviation);
  weights.scaled_away = removed / (removed + std::max(noisy[0], deviation));
  if (removed > 0) weights.chosen.scaled_away = weights.scaled_away;
  return absl::OkStatus();
}

}  // namespace

int64_t RowWeightFor(double size, double limit) {
  if (size <= limit) return kFullRowWeight;
  return static_cast<int64_t>(DivideDown(limit, size) * kFullRowWeight);
}

absl::StatusOr<RowWeights> ChooseRowWeights(const Tally& rows, double gaussian_handicap,
                                            bool intervals, Purse& purse) {
  // Nothing restores what these weights take away, so the limit is set high. The cells only tell
  // how far a person's two norms may differ.
  const LimitQuestion question = {true, 16, gaussian_handicap, false};
  RowWeights weights;
  OPTNOISE_ASSIGN_OR_RETURN(weights.limit, ChooseLimit(rows, question, purse));
  const PersonLimit& limit = weights.limit;
  for (const auto& [size_class, people] : rows.people()) {
    // Where no giants were counted, they have spent nothing and are scaled like anyone.
    const bool left_out = limit.IsGiant(size_class) && !limit.too_few_people;
    weights.of_class[size_class] =
        left_out ? 0 : RowWeightFor(limit.SizeOf(size_class), limit.limit);
  }
  weights.chosen = {"rows", limit.gaussian ? 2 : 1, limit.limit,
                    std::numeric_limits<double>::quiet_NaN()};
  if (limit.too_few_people || limit.giants_remain) {
    weights.scaled_away = 1;
  } else if (intervals) {
    const Allowance allowance = purse.Left(limit.gaussian).Share(kShareForRemoved);
    purse = purse.Share(1 - kShareForRemoved);
    OPTNOISE_RETURN_IF_ERROR(MeasureScaledAway(rows, allowance, weights));
  }
  return weights;
}

}  // namespace optnoise::internal
