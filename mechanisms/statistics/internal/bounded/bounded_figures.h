// The counts, sums and means that are measured together when nobody is scaled.
#pragma once

#include <absl/container/inlined_vector.h>
#include <absl/numeric/int128.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "optnoise/mechanisms/statistics/internal/statistic.h"

namespace optnoise::internal {

// One input column under one pair of bounds. Each value becomes a whole number of units on its
// own, and stays within the bounds, so sums are exact and no rounding depends on another row.
struct SummedColumn {
  static constexpr int kUnitBits = 62;  // |units| < 2^62, and a unit is a power of two.

  SummedColumn(size_t input_index, const BoundedColumn& bounds)
      : input(input_index),
        low(bounds.low),
        high(bounds.high),
        units_per_one(std::ldexp(1.0, kUnitBits - 1 - std::ilogb(std::max(-low, high)))) {}

  // For any value but NaN. Clamping, scaling by a power of two and truncating never reverse the
  // order of two values, so the result is from ToUnits(low) to ToUnits(high).
  int64_t ToUnits(double value) const {
    return static_cast<int64_t>(std::clamp(value, low, high) * units_per_one);
  }

  size_t input;
  double low;
  double high;
  double units_per_one;
  bool has_mean = false;
};

struct BoundedFigures {
  bool count = false;
  std::vector<SummedColumn> columns = {};
  std::vector<size_t> sum_columns = {};   // For each sum, its place in `columns`.
  std::vector<size_t> mean_columns = {};  // Likewise for each mean.

  int64_t groups_per_person = 1;
  int64_t rows_per_group = 1;
  std::optional<int64_t> public_groups = {};  // How many, unless they are selected.
};

struct ColumnTotal {
  int64_t present = 0;     // Rows that have a value.
  absl::int128 units = 0;  // Their sum.
};

// One group's exact totals.
struct BoundedTotals {
  int64_t rows = 0;
  absl::InlinedVector<ColumnTotal, 1> columns;  // One for each of BoundedFigures::columns.
};

}  // namespace optnoise::internal
