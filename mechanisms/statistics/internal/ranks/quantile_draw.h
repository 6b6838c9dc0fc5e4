// One quantile of a weighted histogram, by the exponential mechanism over every bucket of the grid.
#pragma once

#include <absl/numeric/int128.h>
#include <absl/status/statusor.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "optnoise/lib/random/bit_source.h"
#include "optnoise/mechanisms/statistics/internal/ranks/value_grid.h"
#include "optnoise/mechanisms/statistics/internal/ranks/value_prior.h"

namespace optnoise::internal {

// The rank under / (under + over). Both are from 0 to kWholeRank.
struct Rank {
  static constexpr int64_t kWholeRank = int64_t{1} << 40;

  // Positive if more than the rank's share of the weight is `below`.
  absl::int128 Excess(int64_t below, int64_t above) const {
    return absl::int128(over) * below - absl::int128(under) * above;
  }
  // The most that a unit of weight moves an excess.
  double Step() const { return static_cast<double>(std::max(under, over)); }

  int64_t under = 1;
  int64_t over = 1;
};

// A histogram's running totals.
class RankedWeights {
 public:
  explicit RankedWeights(absl::Span<const BucketWeight> histogram);

  absl::Span<const BucketWeight> entries() const { return entries_; }
  int64_t total() const { return before_.back(); }
  int64_t Before(size_t entry) const { return before_[entry]; }
  size_t EntriesBelow(int64_t bucket) const;
  int64_t Below(int64_t bucket) const { return before_[EntriesBelow(bucket)]; }

 private:
  absl::Span<const BucketWeight> entries_;
  std::vector<int64_t> before_;
};

// The rate at which scores that a person moves by `sensitivity`, up or down, have that range.
double RateForRange(double range, double sensitivity);

// A bucket x in [low, high], which holds all the entries and has some of the prior's mass, with
// probability exactly proportional to prior(x) exp(rate * score(x)), where
//
//   score(x) = min(Excess(weight <= x, weight > x), -Excess(weight < x, weight >= x)).
//
// Away from the entries that is minus the distance to the rank. A tied value that spans the rank
// scores above zero. Weight w moves both terms, and so the score, by at most w * rank.Step().
// It needs DefaultFloatingPoint installed.
absl::StatusOr<int64_t> DrawQuantile(const RankedWeights& weights, Rank rank, double rate,
                                     const ValuePrior& prior, int64_t low, int64_t high,
                                     BitSource& bits);

}  // namespace optnoise::internal
