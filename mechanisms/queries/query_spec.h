// The public parameters of a query over raw rows. Nothing here may depend on private data.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "optnoise/lib/numbers/rational.h"
#include "optnoise/lib/tables/keys.h"

namespace optnoise {

// Values outside [low, high], infinities included, count as the nearer bound.
struct BoundedColumn {
  std::string column;
  double low = 0;
  double high = 0;
};

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): callers name the fields in this order.
struct QuerySpec {
  static constexpr size_t kMostStatistics = 64;         // Sums and means together.
  static constexpr int64_t kMostPerPerson = 1'000'000;  // For each of the two limits below.

  // Totals for the whole table, exact so that a ledger can add them up.
  Rational epsilon = 0;
  Rational delta = 0;

  bool count = false;
  std::vector<BoundedColumn> sums = {};
  std::vector<BoundedColumn> means = {};

  // Grouping needs either `public_groups`, which are all written, in this order, and leave other
  // rows out, or a delta, with which groups are selected privately.
  bool grouped = false;
  std::optional<std::vector<std::string>> public_groups = {};

  // What one person may contribute. The rest is dropped at random, and noise grows with both.
  int64_t groups_per_person = 1;
  int64_t rows_per_group = 1;
  // Every row is somebody else's, so rows name no person and the two limits must be 1.
  bool row_is_person = false;
  PersonKeys person_keys = PersonKeys::kChecked;

  // The part of epsilon that private selection takes, where there is also a statistic.
  double selection_share = 0.5;
  // Writes negative counts as 0, which biases small counts upward.
  bool clip_counts = false;
};

}  // namespace optnoise
