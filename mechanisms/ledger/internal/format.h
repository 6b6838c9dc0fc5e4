// The ledger's tables, format version 1. Every call is made inside the caller's transaction.
//
// `budget` has one row: the total, the running sums, a hash chain over all of `entries`, and a
// checksum of those. SQLite has no checksums of its own, so without them a flipped digit or a lost
// row would hand budget back.
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <vector>

#include "optnoise/mechanisms/ledger/internal/database.h"
#include "optnoise/mechanisms/ledger/ledger.h"

namespace optnoise {

struct LedgerBalance {
  Budget total;
  Budget spent;
  std::string chain;
};

absl::Status CreateTables(LedgerDatabase& database, const Budget& total);
absl::StatusOr<LedgerBalance> ReadBalance(LedgerDatabase& database);
// Verifies the entries against the balance, and appends them to `entries` unless that is null.
absl::Status ReadEntries(LedgerDatabase& database, const LedgerBalance& balance,
                         std::vector<LedgerEntry>* entries);
absl::Status AppendEntry(LedgerDatabase& database, LedgerBalance balance, const LedgerEntry& entry);

// Fails for an amount with too many digits to be read back.
absl::Status CheckStorable(const Budget& amount);

}  // namespace optnoise
