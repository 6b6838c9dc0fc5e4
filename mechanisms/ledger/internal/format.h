// The ledger's tables, format version 2. Every call is made inside the caller's transaction.
//
// `budget` has one row: the total, the allowance, the running sums, a hash chain over all of
// `entries`, and a checksum of those. SQLite has no checksums of its own, so without them a flipped
// digit would hand budget back. A charge rests on that row alone. Each entry holds the chain up to
// it, so that the latest ones can be checked without the rest.
//
// Version 1 always added epsilons, and its entries have no guarantee and no chain. It is read as
// it is, and its first charge rewrites it.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <string>
#include <vector>

#include "optnoise/mechanisms/ledger/internal/database.h"
#include "optnoise/mechanisms/ledger/ledger.h"

namespace optnoise::internal {

// As in LedgerBalance.
struct StoredBalance {
  Budget total = {};
  Budget allowance = {};
  Budget used = {};
  int64_t releases = 1;
  int64_t charges = 0;
  std::string chain = {};
  bool version_1 = false;
};

absl::Status WriteNewLedger(LedgerDatabase& database, const StoredBalance& balance);
absl::StatusOr<StoredBalance> ReadBalance(LedgerDatabase& database);

// Both check the entries against the balance. The second reads a bounded number.
absl::StatusOr<std::vector<LedgerEntry>> ReadEntries(LedgerDatabase& database,
                                                     const StoredBalance& balance);
absl::Status CheckLatestEntries(LedgerDatabase& database, const StoredBalance& balance);

// The entry's cost is in the form of the allowance, and within what is left of it.
absl::Status AppendEntry(LedgerDatabase& database, StoredBalance balance, const LedgerEntry& entry);

// Fails for an amount with too many digits to be read back.
absl::Status CheckStorable(const Budget& amount);

}  // namespace optnoise::internal
