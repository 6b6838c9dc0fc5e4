// The constants here only tune the error. Every share is fixed before its step runs.
#include "optnoise/mechanisms/statistics/internal/ranks/location.h"

#include <algorithm>
#include <cmath>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/choice/internal/draw.h"
#include "optnoise/mechanisms/statistics/internal/ranks/quantile_draw.h"

namespace optnoise::internal {
namespace {

constexpr double kShareToCountRows = 0.012;
constexpr double kMostShareForCentre = 0.33;
constexpr double kMostShareForScale = 0.25;
constexpr double kMostShareForReaches = 0.035;
// The median's lead over values outside the data, in nats. It must overcome the prior.
constexpr double kLeadOfMedian = 24;
// A reach of r has the weight (r + scale)^-kReachPenalty, so an outlier cannot set it. The
// candidates run from a quarter of the scale to 4096 scales.
constexpr double kReachPenalty = 5;
constexpr int kReachesPerOctave = 8;

Histogram Pooled(const std::vector<Histogram>& groups) {
  size_t size = 0;
  for (const Histogram& group : groups) size += group.size();
  Histogram entries;
  entries.reserve(size);
  for (const Histogram& group : groups) entries.insert(entries.end(), group.begin(), group.end());
  return Merged(std::move(entries));
}

// Of the values other than the centre, rounded to six bits. That is all a scale needs, and it keeps
// the histogram short.
Histogram DistancesFrom(const Histogram& values, double centre) {
  constexpr int64_t kStep = int64_t{1} << (52 - kBitsBelowGrid - 5);
  const int64_t centre_bucket = BucketOf(centre);
  Histogram distances;
  for (const auto& [bucket, weight] : values) {
    if (bucket == centre_bucket) continue;
    const int64_t distance =
        std::max(kStep, BucketOf(std::abs(GridPoint(bucket) - centre)) / kStep * kStep);
    if (distances.empty() || distances.back().bucket != distance)
      distances.push_back({distance, 0});
    distances.back().weight += weight;
  }
  return Merged(std::move(distances));
}

}  // namespace

Locator::Locator(const std::vector<Histogram>& groups, const GroupTotals& totals,
                 Allowance allowance, BitSource& bits)
    : Locator(Pooled(groups), totals.reach.l1 * static_cast<double>(totals.row_weight), allowance,
              bits) {}

Locator::Locator(Histogram table, double reach, Allowance allowance, BitSource& bits)
    : table_(std::move(table)), reach_(reach), allowance_(allowance), bits_(bits) {}

double Locator::ShareForRange(double range) const {
  const double ratio = range / allowance_.Range();
  return allowance_.gaussian ? ratio * ratio : ratio;
}

Allowance Locator::Spend(double share) {
  spent_ += share;
  return allowance_.Share(share);
}

absl::StatusOr<double> Locator::Median(const Histogram& histogram, int64_t low, double most) {
  const RankedWeights weights(histogram);
  for (double left = most;; range_ *= 3) {
    const bool last = ShareForRange(range_) > left / 2;
    const double share = std::min(ShareForRange(range_), left);
    left -= share;
    const ValuePrior& prior =
        ValuePrior::Anywhere(last ? ValuePrior::Caution::kLow : ValuePrior::Caution::kHigh);
    OPTNOISE_ASSIGN_OR_RETURN(
        const int64_t bucket,
        DrawQuantile(weights, Rank{}, RateForRange(Spend(share).Range(), reach_), prior, low,
                     kInfiniteBucket, bits_));
    if (std::abs(bucket) < kInfiniteBucket || last) return ShortValue(bucket);
  }
}

absl::StatusOr<std::optional<Location>> Locator::Locate(double worth) {
  return LocateBy([this](double centre) { return DistancesFrom(table_, centre); }, worth);
}

absl::StatusOr<std::optional<Location>> Locator::LocateBy(
    absl::FunctionRef<Histogram(double centre)> distances, double worth) {
  const IndependentNoise noise(Spend(kShareToCountRows), reach_, reach_);
  absl::int128 total = 0;
  for (const BucketWeight& entry : table_) total += entry.weight;
  OPTNOISE_ASSIGN_OR_RETURN(const std::vector<double> noisy, noise.AddTo({total}));
  const double people = std::max(1.0, (noisy[0] - noise.StandardDeviation() / 2) / reach_);
  // A large table can afford a greater lead, which values far from zero need.
  range_ = std::max(2 * kLeadOfMedian / people, 0.8 * std::sqrt(allowance_.Range() / people));
  if (worth < 1 && 2 * ShareForRange(range_) > worth) return std::nullopt;

  const double first_range = range_;
  OPTNOISE_ASSIGN_OR_RETURN(const double centre,
                            Median(table_, -kInfiniteBucket, kMostShareForCentre));
  if (std::isinf(centre)) return std::nullopt;
  range_ = first_range;
  OPTNOISE_ASSIGN_OR_RETURN(const double scale, Median(distances(centre), 1, kMostShareForScale));
  // With no scale, few values differ from the centre, or there are few in all.
  if (std::isinf(scale)) return Location{centre, centre == 0 ? 1 : std::abs(centre) / 2, true};
  return Location{centre, scale};
}

// The weight beyond a reach only rises with a person, so each side's range is the rate times their
// weight on that side, and the two sides have no row in common.
absl::StatusOr<std::pair<double, double>> Locator::Reaches(const Location& location) {
  const double range = std::max(2 * range_, 0.02 * allowance_.Range());
  const double rate =
      DivideDown(Spend(std::min(ShareForRange(range), kMostShareForReaches)).Range(), reach_);
  const RankedWeights weights(table_);
  std::vector<double> reaches;
  std::vector<double> log_base;
  std::vector<absl::int128> below;
  std::vector<absl::int128> above;
  for (int step = -2 * kReachesPerOctave; step <= 12 * kReachesPerOctave; ++step) {
    const double scales = std::exp2(static_cast<double>(step) / kReachesPerOctave);
    const double reach = reaches.emplace_back(scales * location.scale);
    log_base.push_back(-kReachPenalty * std::log1p(scales));
    below.emplace_back(weights.Below(BucketOf(location.centre - reach)));
    above.emplace_back(weights.total() - weights.Below(BucketOf(location.centre + reach) + 1));
  }
  const auto draw = [&](const std::vector<absl::int128>& beyond) {
    return DrawInTurn({.log_base = log_base, .rate = -rate, .whole_score = beyond},
                      ChoiceRule::kExponential, 1, bits_);
  };
  OPTNOISE_ASSIGN_OR_RETURN(const std::vector<size_t> down, draw(below));
  OPTNOISE_ASSIGN_OR_RETURN(const std::vector<size_t> up, draw(above));
  return std::pair{reaches[down[0]], reaches[up[0]]};
}

std::string TooFewForBounds(std::string_view column) {
  return Concat("For this budget, too few people have a value of '", column,
                "' to choose its bounds, so its figures are blank. Give bounds.");
}

}  // namespace optnoise::internal
