// One SQLite transaction on a locked ledger. Dropping it rolls back what was not committed.
#pragma once

#include <absl/status/statusor.h>
#include <sqlite3.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "optnoise/mechanisms/ledger/internal/file.h"

namespace optnoise::internal {

class LedgerDatabase {
 public:
  using Fields = std::vector<std::string_view>;
  using RowReader = std::function<absl::Status(const Fields&)>;

  static absl::StatusOr<LedgerDatabase> Begin(const std::string& path, LedgerAccess access,
                                              const std::function<bool()>& interrupted = {});

  // Runs one statement on text arguments, and gives each row of its result to `read`.
  absl::Status Run(const char* sql, const Fields& arguments = {}, const RowReader& read = {});
  // The result of a statement that must give exactly one row.
  absl::StatusOr<std::vector<std::string>> OnlyRow(const char* sql);

  absl::Status Damaged(std::string_view cause) const;

 private:
  LedgerDatabase(std::string path, LedgerLock lock)
      : path_(std::move(path)), lock_(std::move(lock)) {}
  absl::Status LastError() const;

  std::string path_;
  LedgerLock lock_;  // Outlives the connection.
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_{nullptr, sqlite3_close};
};

}  // namespace optnoise::internal
