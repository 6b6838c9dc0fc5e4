// The public parameters of a query over raw rows. Nothing here may depend on private data.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "optnoise/lib/numbers/rational.h"
#include "optnoise/lib/tables/keys.h"
#include "optnoise/lib/tables/row_rules.h"
#include "optnoise/lib/tables/source.h"

namespace optnoise {

// Values outside [low, high], infinities included, count as the nearer bound. With both left at 0
// there are no bounds, and the query chooses privately what it needs.
struct BoundedColumn {
  // For bounds that a user gave: it refuses 0 and 0, like any other empty range.
  static absl::StatusOr<BoundedColumn> Between(std::string column, double low, double high);

  bool has_bounds() const { return low != 0 || high != 0; }
  friend bool operator==(const BoundedColumn&, const BoundedColumn&) = default;

  std::string column;
  double low = 0;
  double high = 0;
};

struct ColumnQuantile {
  double rank = 0.5;  // Above 0 and below 1.
  BoundedColumn of;
};

// Scales a person down until the sizes of their totals in the groups add up to `limit`.
struct TotalLimit {
  std::string column;
  double limit = 0;
};

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): callers name the fields in this order.
struct QuerySpec {
  static constexpr size_t kMostStatistics = 64;         // Of columns, all kinds together.
  static constexpr int64_t kMostPerPerson = 1'000'000;  // For each limit on groups or rows.

  // Totals for the whole table, exact so that a ledger can add them up.
  Rational epsilon = 0;
  Rational delta = 0;

  bool count = false;
  std::vector<BoundedColumn> sums = {};
  std::vector<BoundedColumn> means = {};

  // One group column with no name, for Accumulator::Add. `public_groups` are all written, in this
  // order, and leave other rows out. Without them, groups are selected privately, with a delta.
  bool grouped = false;
  std::optional<std::vector<std::string>> public_groups = {};

  // What one person may contribute. The rest is dropped at random. Where these leave a person
  // unlimited, a limit is chosen privately and people are scaled down to it.
  std::optional<int64_t> groups_per_person = {};
  std::optional<int64_t> rows_per_group = {};
  // Every row is somebody else's, so rows name no person and no limit on rows may be above 1.
  bool row_is_person = false;
  PersonKeys person_keys = PersonKeys::kChecked;

  // The part of the budget that counts people to select groups, where other figures need the rest.
  double selection_share = 0.5;
  // Writes negative counts as 0, which biases small counts upward.
  bool clip_counts = false;

  // The column that says whose a row is, for Accumulator::Read.
  std::string person = {};
  // Named group columns, in place of `grouped`. If each has values or bins, or `combinations` lists
  // one text for each column, all those groups are written. Otherwise they are selected privately.
  std::vector<GroupColumn> group_by = {};
  std::optional<std::vector<std::vector<std::string>>> combinations = {};
  std::vector<RowFilter> where = {};
  BadCells bad_cells = BadCells::kStop;
  bool totals_are_rows = false;  // A first or last row that is labelled as a total is a real row.

  bool people = false;  // Counts distinct people.
  std::vector<BoundedColumn> medians = {};
  std::vector<ColumnQuantile> quantiles = {};
  std::vector<BoundedColumn> variances = {};  // Of the rows, dividing by their number.
  std::vector<BoundedColumn> stddevs = {};

  // Limits that scale a person down and drop nothing: on their rows in all, and on a sum.
  std::optional<int64_t> rows_per_person = {};
  std::vector<TotalLimit> totals_per_person = {};

  // Without intervals their ends are infinite, and what they would cost goes to the figures.
  bool intervals = true;
  // In place of epsilon, for a share of a ledger that adds these up. See Budget.
  Rational mu_squared = 0;
};

}  // namespace optnoise
