// Audits any release on two neighbouring tables: a query, a choice, a publication, or your own.
//
//   const auto release = [&](const Rows& rows) -> absl::StatusOr<std::vector<double>> { ... };
//   absl::StatusOr<AuditResult> audit = AuditRelease(release, rows, rows_and_one_person, delta);
//   if (audit->epsilon_lower_bound > claimed_epsilon) ...  // The claim is false.
//
// The tables are made up by the caller: the audit spends the budget thousands of times over.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include <cstdint>
#include <vector>

#include "optnoise/tools/audit/audit.h"

namespace optnoise {

inline constexpr int64_t kUsualReleaseDraws = 10'000;

// A fresh release, as equally many numbers in every call. NaN and the infinities are outcomes like
// any others, so NaN can stand for a group that is not shown. The audit looks at each number, at
// the difference of each from the one before, and at all together: add any that an attacker would
// use.
using ReleaseDraw = absl::FunctionRef<absl::StatusOr<std::vector<double>>()>;

// No bound can be above about log(draws / 30), which the result gives as its ceiling.
absl::StatusOr<AuditResult> AuditDraws(ReleaseDraw on_table, ReleaseDraw on_neighbour, double delta,
                                       int64_t draws = kUsualReleaseDraws,
                                       double risk = kAuditRisk);

template <class Table, class Release>
absl::StatusOr<AuditResult> AuditRelease(const Release& release, const Table& table,
                                         const Table& neighbour, double delta,
                                         int64_t draws = kUsualReleaseDraws,
                                         double risk = kAuditRisk) {
  using Draw = absl::StatusOr<std::vector<double>>;
  return AuditDraws([&]() -> Draw { return release(table); },
                    [&]() -> Draw { return release(neighbour); }, delta, draws, risk);
}

}  // namespace optnoise
