// A query's checked parameters, in the form that accumulating and releasing share.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/numeric/int128.h>
#include <absl/status/statusor.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "optnoise/mechanisms/queries/query_spec.h"

namespace optnoise {

// One input column under one pair of bounds. Each value becomes a whole number of units on its
// own, and stays within the bounds, so sums are exact and no rounding depends on another row.
struct SummedColumn {
  static constexpr int kUnitBits = 62;  // |units| < 2^62, and a unit is a power of two.

  SummedColumn(size_t input_index, const BoundedColumn& bounds);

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

class QueryShape {
 public:
  static absl::StatusOr<std::shared_ptr<const QueryShape>> Create(QuerySpec spec);

  bool selects_groups() const { return spec.grouped && !spec.public_groups; }
  // The text without what never tells two names apart. It points into `text` or `scratch`.
  std::string_view Spelling(std::string_view text, std::string& scratch) const;
  absl::StatusOr<std::string> PersonKey(std::string_view text) const;
  // The name under which a row's group is written, or nothing if the row is left out. It points
  // into `text`, `scratch` or the list.
  std::optional<std::string_view> GroupKey(std::string_view text, std::string& scratch) const;

  // As given, except that the limits for a person are lowered to what can occur, and the list of
  // groups is trimmed and has no repeats.
  QuerySpec spec;
  std::vector<std::string> inputs;  // The distinct columns, in the order of a row's values.
  std::vector<SummedColumn> columns;
  std::vector<size_t> sum_columns;   // For each of spec.sums, its place in `columns`.
  std::vector<size_t> mean_columns;  // Likewise for spec.means.
  std::string fingerprint;           // A digest of the spec.

 private:
  bool exact_keys() const { return spec.person_keys == PersonKeys::kExact; }
  absl::Status AddColumns(const std::vector<BoundedColumn>& list, std::vector<size_t>& places);
  absl::Status IndexGroups();
  absl::Status TakeFingerprint();

  absl::flat_hash_map<std::string, size_t> listed_;
  absl::flat_hash_map<std::string, std::optional<size_t>> listed_loosely_;  // Empty if ambiguous.
};

}  // namespace optnoise
