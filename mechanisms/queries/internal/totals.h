// The exact totals of bounded rows, before noise.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>
#include <absl/numeric/int128.h>
#include <absl/status/statusor.h>

#include <memory>
#include <set>
#include <string>
#include <string_view>

#include "optnoise/lib/numbers/rational.h"
#include "optnoise/mechanisms/queries/internal/shape.h"

namespace optnoise {

struct ColumnTotal {
  int64_t present = 0;     // Rows that have a value.
  absl::int128 units = 0;  // Their sum.
};

struct GroupTotals {
  // With units below 2^62, no sum of these nears 2^127.
  static constexpr int64_t kMostRows = int64_t{1} << 60;

  explicit GroupTotals(size_t column_count = 0) : columns(column_count) {}

  int64_t people = 0;
  int64_t rows = 0;
  absl::InlinedVector<ColumnTotal, 1> columns;  // One for each of QueryShape::columns.
};

struct TableTotals {
  std::shared_ptr<const QueryShape> shape;
  // A random name for each accumulator that went in, so that none goes in twice.
  std::set<absl::uint128> sources;
  absl::flat_hash_map<std::string, GroupTotals> groups;  // Only those with people.
};

inline BigInt ToBigInt(absl::int128 value) {
  return (BigInt(absl::Int128High64(value)) << 64) + absl::Int128Low64(value);
}

absl::StatusOr<std::string> EncodeTotals(const TableTotals& totals);
absl::StatusOr<TableTotals> DecodeTotals(std::shared_ptr<const QueryShape> shape,
                                         std::string_view bytes);

}  // namespace optnoise
