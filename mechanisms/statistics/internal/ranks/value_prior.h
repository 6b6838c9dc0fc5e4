// The base measure of a draw among buckets: where a figure is sought before any row is seen.
//
// Any public prior is private, so all its weights only tune the error. It favours round decimals,
// which lets a tied value win over the many values beside it that no row has. Masses are whole
// numbers, and every bucket has some.
#pragma once

#include <absl/numeric/int128.h>

#include <cstdint>
#include <vector>

namespace optnoise::internal {

class ValuePrior {
 public:
  static ValuePrior Between(double low, double high);
  // Mostly within a few scales of the centre, with tails that reach every value.
  // A group's central quantiles lie nearer the table's centre than its outer ones do.
  enum class Ranks { kCentral, kAny };
  static ValuePrior Around(double centre, double scale, Ranks ranks);
  // Every order of magnitude. Most of its mass is at infinity, which stands for "too few rows": a
  // draw that the rows do not steer ends there, and seldom at a misleading number.
  enum class Caution { kLow, kHigh };  // Once in 100 such draws, or once in a million.
  static const ValuePrior& Anywhere(Caution caution);

  // Of the buckets below this one.
  absl::uint128 MassBelow(int64_t bucket) const;
  // Numbers the mass of the buckets in [first, end) from 0, and says which bucket holds `place`.
  int64_t BucketAt(int64_t first, int64_t end, absl::uint128 place) const;

 private:
  // The points k * times / over, for `count` whole numbers k from `first`. With times = 0 the
  // points are the buckets k themselves.
  struct Lattice {
    int64_t Bucket(int64_t index) const;
    int64_t PointsBelow(int64_t bucket) const;

    int64_t first;
    int64_t count;
    double times = 0;
    double over = 1;
    absl::uint128 point_mass = 0;
  };

  static ValuePrior AnywhereOrInfinite(double weight_of_infinity);
  void Add(Lattice lattice, double weight);
  void AddBuckets(double low, double high, double weight);
  void AddDecimals(double low, double high, int exponent, double weight);
  void AddWindow(double low, double high, double weight);

  std::vector<Lattice> lattices_;
};

}  // namespace optnoise::internal
