#include "optnoise/mechanisms/statistics/internal/ranks/quantile_draw.h"

#include <algorithm>
#include <boost/random/mersenne_twister.hpp>
#include <cfloat>
#include <cmath>
#include <map>

#include "optnoise/lib/random/insecure_bits.h"
#include "optnoise/mechanisms/statistics/internal/moments/spline.h"
#include "optnoise/tests/support/status.h"

namespace optnoise::internal {
namespace {

TEST(ValueGrid, KeepsOrderAndShortDecimals) {
  int64_t last = -kInfiniteBucket - 1;
  for (const double value : {-HUGE_VAL, -1e300, -2024.0, -0.1, 0.0, 1e-300, 0.07, 19.99, 40.712776,
                             1999.0, 999999999.999, 1700000000000.0, 1700000000001.0, HUGE_VAL}) {
    EXPECT_GT(BucketOf(value), last);
    last = BucketOf(value);
    EXPECT_EQ(ShortValue(last), value);
  }
  EXPECT_EQ(BucketOf(-0.0), 0);
  EXPECT_EQ(BucketOf(DBL_MAX), kInfiniteBucket);
}

TEST(ValueGrid, MergesEntriesOfEverySpread) {
  boost::random::mt19937_64 engine(3);
  for (const size_t size : {0, 2, 13, 5000}) {
    Histogram entries;
    std::map<int64_t, int64_t> totals;
    while (entries.size() < size) {
      const int64_t bucket = static_cast<int64_t>(engine()) >> (11 + engine() % 53);
      totals[bucket] += entries.emplace_back(BucketWeight{bucket, 2 + bucket % 2}).weight;
    }
    std::vector<std::pair<const int64_t, int64_t>> merged;
    for (const auto& [bucket, weight] : Merged(entries)) merged.emplace_back(bucket, weight);
    EXPECT_THAT(merged, testing::ElementsAreArray(totals));
  }
}

TEST(ValueGrid, MergesRowsWithEntries) {
  boost::random::mt19937_64 engine(4);
  // The last is long enough for several threads.
  for (const size_t size : {1, 2, 13, 5000, 140'000}) {
    Histogram entries;
    std::vector<int64_t> rows;
    std::map<int64_t, int64_t> totals;
    while (rows.size() < size) {
      const int64_t bucket = static_cast<int64_t>(engine()) >> (11 + engine() % 53);
      if (engine() % 8 == 0) {
        totals[bucket] += entries.emplace_back(BucketWeight{bucket, 3}).weight;
      } else {
        ++totals[rows.emplace_back(bucket)];
      }
    }
    std::vector<std::pair<const int64_t, int64_t>> merged;
    for (const auto& [bucket, weight] : Merged(entries, rows)) merged.emplace_back(bucket, weight);
    EXPECT_TRUE(std::ranges::equal(merged, totals)) << size;
  }
}

// The draw is exact only if MassBelow and BucketAt describe one measure.
TEST(ValuePrior, NumbersItsMassConsistently) {
  boost::random::mt19937_64 engine(1);
  for (const ValuePrior& prior :
       {ValuePrior::Between(-5, 5), ValuePrior::Between(1e15, 1e15 + 1e3),
        ValuePrior::Between(-DBL_MAX, DBL_MAX), ValuePrior::Between(0, 1e-320),
        ValuePrior::Around(2005, 8, ValuePrior::Ranks::kCentral),
        ValuePrior::Around(1e308, 1e308, ValuePrior::Ranks::kAny),
        ValuePrior::Anywhere(ValuePrior::Caution::kHigh)}) {
    const absl::uint128 total = prior.MassBelow(kInfiniteBucket + 1);
    for (int i = 0; i < 100; ++i) {
      const absl::uint128 place = absl::MakeUint128(engine(), engine()) % total;
      const int64_t bucket = prior.BucketAt(-kInfiniteBucket, kInfiniteBucket + 1, place);
      const absl::uint128 mass = prior.MassBelow(bucket + 1) - prior.MassBelow(bucket);
      ASSERT_GT(mass, 0);
      EXPECT_EQ(prior.BucketAt(bucket, bucket + 1, 0), bucket);
      EXPECT_EQ(prior.BucketAt(bucket, bucket + 1, mass - 1), bucket);
    }
  }
}

// The chance of each stretch between the whole numbers 0 to 10, and of each of those numbers, from
// the definition. A whole number x is cell 2x.
std::vector<double> ChancesOfCells(const std::map<int, int>& rows, Rank rank, double rate,
                                   const ValuePrior& prior) {
  std::vector<double> chances;
  double total = 0;
  for (int cell = 0; cell <= 20; ++cell) {
    double below = 0;
    double tied = 0;
    double above = 0;
    for (const auto& [x, weight] : rows)
      (2 * x < cell ? below : 2 * x > cell ? above : tied) += weight;
    const auto under = static_cast<double>(rank.under);
    const auto over = static_cast<double>(rank.over);
    const double score =
        std::min(over * (below + tied) - under * above, under * (above + tied) - over * below);
    const int whole = cell / 2;
    const int64_t first = BucketOf(whole) + cell % 2;
    const int64_t end = cell % 2 == 0 ? first + 1 : BucketOf(whole + 1);
    chances.push_back(static_cast<double>(prior.MassBelow(end) - prior.MassBelow(first)) *
                      std::exp(rate * score));
    total += chances.back();
  }
  for (double& chance : chances) chance /= total;
  return chances;
}

TEST(DrawQuantile, FollowsItsDefinition) {
  const ValuePrior prior = ValuePrior::Between(0, 10);
  InsecureBits bits(boost::random::mt19937_64(2));
  constexpr int kDraws = 8000;
  for (const std::map<int, int>& rows :
       {std::map<int, int>{}, {{0, 2}, {2, 1}, {3, 9}, {4, 1}, {7, 2}, {10, 1}}, {{9, 7}}}) {
    Histogram histogram;
    for (const auto& [x, weight] : rows) histogram.push_back({BucketOf(x), weight});
    const RankedWeights weights(histogram);
    std::vector<int> seen(21);
    for (int i = 0; i < kDraws; ++i) {
      const double x =
          GridPoint(Must(DrawQuantile(weights, {2, 3}, 0.15, prior, 0, BucketOf(10), bits)));
      ++seen.at(static_cast<size_t>(std::floor(x) + std::ceil(x)));
    }
    const std::vector<double> chances = ChancesOfCells(rows, {2, 3}, 0.15, prior);
    for (size_t cell = 0; cell < seen.size(); ++cell) {
      EXPECT_NEAR(seen[cell], kDraws * chances[cell], 4.5 * std::sqrt(kDraws * chances[cell]) + 1)
          << cell;
    }
  }
}

TEST(DrawQuantile, ItsDefinitionHasTheStatedRange) {
  const ValuePrior prior = ValuePrior::Between(0, 10);
  const std::map<int, int> rows = {{1, 3}, {3, 9}, {4, 1}, {7, 6}};
  for (const Rank rank : {Rank{1, 1}, Rank{9, 1}, Rank{2, 3}}) {
    const double rate = RateForRange(1, rank.Step());
    const std::vector<double> without = ChancesOfCells(rows, rank, rate, prior);
    double widest = 0;
    for (int x = 0; x <= 10; ++x) {
      std::map<int, int> more = rows;
      ++more[x];
      std::vector<double> losses = ChancesOfCells(more, rank, rate, prior);
      for (size_t cell = 0; cell < losses.size(); ++cell)
        losses[cell] = std::log(losses[cell] / without[cell]);
      widest = std::max(widest, std::ranges::max(losses) - std::ranges::min(losses));
    }
    EXPECT_NEAR(widest, 1, 1e-9);
  }
}

TEST(Spline, SplitsExactlyOneRowAndKeepsItsMoments) {
  for (const int degree : {1, 2}) {
    const Spline spline({-3, 0.1, 1, 50}, degree);
    const std::vector<ControlPoint> points = spline.ControlPoints(0, 1);
    for (const double value : {-HUGE_VAL, -3.0, -3 + 1e-13, -1.7, 0.1, 0.99, 7.0, 50.0, 1e300}) {
      const Spline::RowShares split = spline.Split(value);
      double rows = 0;
      ControlPoint sum = {0, 0};
      for (int i = 0; i <= degree; ++i) {
        const double share = split.shares[i] / Spline::kWholeRow;
        EXPECT_GE(share, 0);
        rows += share;
        sum.first += share * points.at(split.first_control + i).first;
        sum.second += share * points.at(split.first_control + i).second;
      }
      const double held = std::clamp(value, -3.0, 50.0);
      EXPECT_EQ(rows, 1);
      EXPECT_NEAR(sum.first, held, 1e-9);
      if (degree == 2) {
        EXPECT_NEAR(sum.second, held * held, 1e-8);
      }
    }
  }
}

}  // namespace
}  // namespace optnoise::internal
