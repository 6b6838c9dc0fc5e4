// The exact totals of some people, before any limit is chosen and before noise.
#pragma once

#include <absl/numeric/int128.h>
#include <absl/status/statusor.h>

#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "optnoise/lib/tables/row_rules.h"
#include "optnoise/mechanisms/queries/internal/query_plan.h"
#include "optnoise/mechanisms/scaling/internal/bytes.h"
#include "optnoise/mechanisms/scaling/internal/tally.h"

namespace optnoise::internal {

struct TableTotals {
  // With summands below 2^62, or below 2^40 and weights of 2^20, nothing then nears 2^127.
  static constexpr int64_t kMostRows = int64_t{1} << 40;

  size_t cell_count() const {
    return plan->selects_groups() ? names.size() : plan->schema->cell_count();
  }
  std::vector<std::string> NamesOf(uint32_t cell) const {
    return plan->selects_groups() ? names[cell] : plan->schema->CellNames(cell);
  }
  absl::int128 rows() const;
  // Adds the totals of other people under the same plan. After an error nothing has changed.
  absl::Status Merge(const TableTotals& other);

  std::shared_ptr<const QueryPlan> plan;
  // A random name for each accumulator that went in, so that none goes in twice.
  std::set<absl::uint128> sources;
  std::vector<std::vector<std::string>> names;  // Of each cell, if groups come from the rows.
  std::vector<Tally> tallies;                   // One for each of the plan's quantities.
  ReadingReport report = {};
};

absl::StatusOr<std::string> EncodeTotals(const TableTotals& totals);
// The result may have another plan: see PlanWithLimitsOfOne.
absl::StatusOr<TableTotals> DecodeTotals(std::shared_ptr<const QueryPlan> plan,
                                         std::string_view bytes);

// In format 1, a limit on groups or rows that was left out was 1.
absl::StatusOr<std::shared_ptr<const QueryPlan>> PlanWithLimitsOfOne(
    std::shared_ptr<const QueryPlan> plan);
// Empty if format 1 had no such query.
absl::StatusOr<std::string> FirstFormatFingerprint(const QueryPlan& plan);
// Reads what follows the sources. False if no table has such totals.
bool ReadFirstFormatGroups(ByteReader& reader, TableTotals& totals);

}  // namespace optnoise::internal
