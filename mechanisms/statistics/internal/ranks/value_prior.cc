#include "optnoise/mechanisms/statistics/internal/ranks/value_prior.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "optnoise/mechanisms/statistics/internal/ranks/value_grid.h"

namespace optnoise::internal {
namespace {

constexpr double kMassOfWeightOne = 0x1p100;  // All weights together stay below 2^21.
constexpr double kWeightOfAnyBucket = 1e-7;

}  // namespace

int64_t ValuePrior::Lattice::Bucket(int64_t index) const {
  const int64_t k = first + index;
  return times == 0 ? k : BucketOf(static_cast<double>(k) * times / over);
}

// Bucket() never falls, and alone decides the answer: the guess only saves steps.
int64_t ValuePrior::Lattice::PointsBelow(int64_t bucket) const {
  if (times == 0) return std::clamp(bucket - first, int64_t{0}, count);
  const double point = GridPoint(std::clamp(bucket, -kInfiniteBucket, kInfiniteBucket));
  const double guess = std::ceil(point / times * over) - static_cast<double>(first);
  auto points = static_cast<int64_t>(std::clamp(guess, 0.0, static_cast<double>(count)));
  while (points < count && Bucket(points) < bucket) ++points;
  while (points > 0 && Bucket(points - 1) >= bucket) --points;
  return points;
}

void ValuePrior::Add(Lattice lattice, double weight) {
  if (lattice.count < 1) return;
  lattice.point_mass =
      absl::uint128(std::max(1.0, weight * kMassOfWeightOne / static_cast<double>(lattice.count)));
  lattices_.push_back(lattice);
}

void ValuePrior::AddBuckets(double low, double high, double weight) {
  Add({BucketOf(low), BucketOf(high) - BucketOf(low) + 1}, weight);
}

// The multiples of 10^exponent, or of a higher power if those are finer than the grid.
void ValuePrior::AddDecimals(double low, double high, int exponent, double weight) {
  const int finest = static_cast<int>(std::floor(std::log10(std::max(-low, high)))) - 12;
  exponent = std::max({exponent, finest, -300});
  const double times = std::pow(10.0, std::max(exponent, 0));
  const double over = std::pow(10.0, std::max(-exponent, 0));
  const auto first = static_cast<int64_t>(std::ceil(low / times * over));
  const auto last = static_cast<int64_t>(std::floor(high / times * over));
  Add({first, last - first + 1, times, over}, weight);
}

// About uniform. A coarse lattice gets little weight: a column on it has large ties, which need no
// help, and its heavy points would pull the quantiles of other columns.
void ValuePrior::AddWindow(double low, double high, double weight) {
  const double half_width = high / 2 - low / 2;
  if (!(half_width > 0) || std::isinf(half_width)) return;
  const int top = static_cast<int>(std::floor(std::log10(half_width) + std::log10(2.0)));
  for (const auto& [digits, share] :
       {std::pair{1, 0.003}, {2, 0.04}, {3, 0.14}, {4, 0.1}, {6, 0.1}, {12, 0.4}}) {
    AddDecimals(low, high, top - digits, weight * share);
  }
  if (half_width >= 8 && top < 12) AddDecimals(low, high, 0, weight * 0.6);
}

ValuePrior ValuePrior::Between(double low, double high) {
  ValuePrior prior;
  prior.AddWindow(low, high, 1);
  prior.AddBuckets(low, high, 1e-3);  // Finds values that are tiny beside loose bounds.
  for (const double bound : {low, high}) prior.AddBuckets(bound, bound, 1e-3);
  return prior;
}

ValuePrior ValuePrior::Around(double centre, double scale, Ranks ranks) {
  // A group of few rows is drawn from the prior itself, so far windows fall off faster than their
  // squared width grows. A group that does lie far out pays a few rows for that.
  using Windows = std::vector<std::pair<double, double>>;
  const Windows central = {{0.5, 0.42}, {1, 0.45},   {2, 0.11},   {4, 0.02},
                           {16, 4e-4},  {128, 1e-6}, {1e4, 3e-10}};
  const Windows any = {{1, 0.6}, {4, 0.37}, {16, 0.03}, {64, 1e-3}, {1e3, 3e-6}, {1e6, 1e-8}};
  ValuePrior prior;
  for (const auto& [scales, weight] : ranks == Ranks::kCentral ? central : any) {
    prior.AddWindow(centre - scales * scale, centre + scales * scale, weight);
  }
  prior.AddBuckets(centre, centre, 1e-3);
  prior.AddBuckets(-HUGE_VAL, HUGE_VAL, kWeightOfAnyBucket / 100);
  return prior;
}

const ValuePrior& ValuePrior::Anywhere(Caution caution) {
  static const auto& priors = *new std::array{AnywhereOrInfinite(100), AnywhereOrInfinite(1e6)};
  return priors[caution == Caution::kLow ? 0 : 1];
}

ValuePrior ValuePrior::AnywhereOrInfinite(double weight_of_infinity) {
  ValuePrior prior;
  for (int exponent = -9; exponent <= 18; ++exponent) {
    const double size = std::pow(10.0, exponent);
    prior.AddWindow(-size, size, std::exp2(-2 - 0.7 * std::abs(exponent - 3)));
  }
  prior.AddBuckets(0, 0, 0.05);
  prior.AddBuckets(-HUGE_VAL, HUGE_VAL, kWeightOfAnyBucket * 100);
  for (const double end : {-HUGE_VAL, HUGE_VAL}) {
    prior.AddBuckets(end, end, weight_of_infinity / 2);
  }
  return prior;
}

absl::uint128 ValuePrior::MassBelow(int64_t bucket) const {
  absl::uint128 mass = 0;
  for (const Lattice& lattice : lattices_) mass += lattice.point_mass * lattice.PointsBelow(bucket);
  return mass;
}

int64_t ValuePrior::BucketAt(int64_t first, int64_t end, absl::uint128 place) const {
  for (const Lattice& lattice : lattices_) {
    const int64_t before = lattice.PointsBelow(first);
    const absl::uint128 mass = lattice.point_mass * (lattice.PointsBelow(end) - before);
    if (place < mass) {
      return lattice.Bucket(before + static_cast<int64_t>(place / lattice.point_mass));
    }
    place -= mass;
  }
  return end - 1;  // Only for a place beyond the mass.
}

}  // namespace optnoise::internal
