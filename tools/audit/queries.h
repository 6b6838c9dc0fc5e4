// Audits a whole query, from rows to table: the limits that it chooses and the groups that it
// shows.
//
//   std::vector<QueryRow> neighbour = rows;
//   neighbour.insert(neighbour.end(), 1000, {.person = "huge", .group = "north"});
//   absl::StatusOr<AuditResult> audit = AuditQuery(query, rows, neighbour, {"north", "south"});
#pragma once

#include <absl/status/statusor.h>
#include <absl/types/span.h>

#include <cstdint>
#include <string>
#include <vector>

#include "optnoise/mechanisms/queries/query.h"
#include "optnoise/tools/audit/releases.h"

namespace optnoise {

// The tables are made up, and differ in one person. The attacker sees the figures and intervals of
// the `watched` groups, how many groups are shown, and the limits, bounds and notes. A group is
// named as in ReleasedRow::group, and the one row of a query without groups is "". The audit is at
// the delta of the query's cost.
absl::StatusOr<AuditResult> AuditQuery(const Query& query, absl::Span<const QueryRow> rows,
                                       absl::Span<const QueryRow> neighbour,
                                       const std::vector<std::string>& watched,
                                       int64_t draws = kUsualReleaseDraws,
                                       double risk = kAuditRisk);

// What that attacker sees of one table, for AuditRelease. Its length depends on `query` and
// `watched` alone.
std::vector<double> ObserveTable(const Query& query, const ReleasedTable& table,
                                 const std::vector<std::string>& watched);

}  // namespace optnoise
