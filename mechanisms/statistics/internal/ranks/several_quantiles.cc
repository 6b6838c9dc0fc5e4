#include "optnoise/mechanisms/statistics/internal/ranks/several_quantiles.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/support/status.h"

namespace optnoise::internal {
namespace {

// The recursion of Kaplan, Schnapp and Stemmer: draw the middle quantile, split the rows there, and
// draw the others as quantiles of the two parts.
//
// Rows tied with the split belong to neither part. They are counted once with noise and never read
// again. If there are many, a public stand-in of that weight is divided between the parts by a
// noisy look at the other rows, so that later ranks are still right.
//
// Privacy: given the earlier outputs, each row follows one path, whose shares add up to at most 1.
// A step of share s on a person's weight w costs s w / reach of epsilon, or s (w / reach)^2 of
// mu^2. As w is at most their weight W in the group, the steps add up to W / reach or its square.
class QuantileSplitter {
 public:
  QuantileSplitter(const QuantileSetting& setting, BitSource& bits)
      : setting_(setting), bits_(bits) {}

  // The ranks include the two that bound this part. Appends a bucket for each of the others.
  absl::Status Draw(const RankedWeights& weights, absl::Span<const int64_t> ranks, int64_t low,
                    int64_t high, Allowance allowance, std::vector<int64_t>& drawn) {
    const size_t wanted = ranks.size() - 2;
    if (wanted == 0) return absl::OkStatus();
    const size_t middle = ranks.size() / 2;
    const Rank rank = {ranks[middle] - ranks.front(), ranks.back() - ranks[middle]};
    const double sensitivity = MultiplyUp(rank.Step(), setting_.reach);
    const auto levels = static_cast<double>(std::bit_width(wanted));
    OPTNOISE_ASSIGN_OR_RETURN(
        const int64_t split,
        DrawQuantile(weights, rank, RateForRange(allowance.Share(1 / levels).Range(), sensitivity),
                     setting_.prior, low, high, bits_));
    if (wanted == 1) {
      drawn.push_back(split);
      return absl::OkStatus();
    }

    Allowance rest = allowance.Share(1 - 1 / levels);
    const size_t first_tied = weights.EntriesBelow(split);
    const size_t first_above = weights.EntriesBelow(split + 1);
    const int64_t below = weights.Before(first_tied);
    const int64_t above = weights.total() - weights.Before(first_above);
    const absl::Span<const BucketWeight> rows = weights.entries();
    Histogram lower(rows.begin(), rows.begin() + first_tied);
    Histogram upper(rows.begin() + first_above, rows.end());

    const IndependentNoise on_ties(rest, setting_.reach, setting_.reach);
    OPTNOISE_ASSIGN_OR_RETURN(const std::vector<double> tied,
                              on_ties.AddTo({weights.total() - below - above}));
    if (tied[0] > kDeviationsOfATie * on_ties.StandardDeviation()) {
      const double share = 1 / (2 * levels - 1);  // Half of a level's: a count needs less.
      OPTNOISE_ASSIGN_OR_RETURN(const std::vector<double> excess,
                                IndependentNoise(rest.Share(share), sensitivity, sensitivity)
                                    .AddTo({rank.Excess(below, above)}));
      rest = rest.Share(1 - share);
      const double stand_in = std::min(tied[0], kMostStandIn);
      const double to_lower = std::clamp((static_cast<double>(rank.under) * stand_in - excess[0]) /
                                             static_cast<double>(rank.under + rank.over),
                                         0.0, stand_in);
      lower.push_back({split, static_cast<int64_t>(to_lower)});
      upper.insert(upper.begin(), {split, static_cast<int64_t>(stand_in - to_lower)});
    }
    OPTNOISE_RETURN_IF_ERROR(
        Draw(RankedWeights(lower), ranks.first(middle + 1), low, split, rest, drawn));
    drawn.push_back(split);
    return Draw(RankedWeights(upper), ranks.subspan(middle), split, high, rest, drawn);
  }

 private:
  static constexpr double kDeviationsOfATie = 3.5;
  static constexpr double kMostStandIn = 0x1p61;  // Keeps the totals within int64_t.

  const QuantileSetting& setting_;
  BitSource& bits_;
};

}  // namespace

absl::StatusOr<std::vector<int64_t>> DrawQuantiles(const RankedWeights& weights,
                                                   absl::Span<const int64_t> ranks,
                                                   const QuantileSetting& setting,
                                                   Allowance allowance, BitSource& bits) {
  std::vector<int64_t> with_ends = {0};
  with_ends.insert(with_ends.end(), ranks.begin(), ranks.end());
  with_ends.push_back(Rank::kWholeRank);
  std::vector<int64_t> drawn;
  OPTNOISE_RETURN_IF_ERROR(
      QuantileSplitter(setting, bits)
          .Draw(weights, with_ends, setting.low, setting.high, allowance, drawn));
  return drawn;
}

}  // namespace optnoise::internal
