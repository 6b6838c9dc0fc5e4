// The public grid of a column's histogram: the doubles with 42 significant bits, in order. It needs
// no bounds, and keeps whole numbers up to 4 x 10^12 and decimals of 12 digits apart.
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "optnoise/mechanisms/statistics/internal/statistic.h"

namespace optnoise::internal {

// Buckets that have weight, rising.
using Histogram = std::vector<BucketWeight>;

inline constexpr int kBitsBelowGrid = 11;
inline constexpr int64_t kInfiniteBucket = int64_t{0x7ff} << (52 - kBitsBelowGrid);

// The bucket of the nearest grid point, for any value but NaN. It never falls as the value rises.
inline int64_t BucketOf(double value) {
  const auto bits = std::bit_cast<int64_t>(value);
  const int64_t size = ((bits & INT64_MAX) + (1 << (kBitsBelowGrid - 1))) >> kBitsBelowGrid;
  return bits < 0 ? -size : size;
}

inline double GridPoint(int64_t bucket) {
  return bucket < 0 ? -GridPoint(-bucket) : std::bit_cast<double>(bucket << kBitsBelowGrid);
}

// A short decimal in the bucket: the value itself, if that had at most 12 digits.
double ShortValue(int64_t bucket);

// The histogram of a figure's column, within its bounds if it has any. Missing values are left out.
Quantity HistogramOf(const AskedFigure& figure);

// The figures in sets that have one column and the same bounds, and so can share a measurement.
std::vector<std::vector<AskedFigure>> ByColumnAndBounds(const std::vector<AskedFigure>& figures);

// Sorts the entries, and adds up those of one bucket. Each of `rows` is a bucket that gains a
// weight of 1.
Histogram Merged(Histogram entries, std::vector<int64_t> rows = {});

}  // namespace optnoise::internal
