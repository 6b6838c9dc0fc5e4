#include "optnoise/mechanisms/ledger/internal/database.h"

#include <cerrno>
#include <system_error>

#include "optnoise/lib/support/status.h"

namespace optnoise {
namespace {

constexpr int kMostWaitMilliseconds = 60'000;

}  // namespace

absl::StatusOr<LedgerDatabase> LedgerDatabase::Open(const std::string& path) {
  LedgerDatabase database(path);
  sqlite3* connection = nullptr;
  // Without SQLITE_OPEN_CREATE: a ledger that has gone missing must not come back empty.
  const int result = sqlite3_open_v2(path.c_str(), &connection, SQLITE_OPEN_READWRITE, nullptr);
  database.connection_.reset(connection);
  if (result != SQLITE_OK) {
    return Invalid("cannot open the ledger ", path, ": ",
                   std::generic_category().message(sqlite3_system_errno(connection)));
  }
  sqlite3_busy_timeout(connection, kMostWaitMilliseconds);
  // A trigger or view in the file could discard a charge that appears to succeed.
  sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
  sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
  // Deleting the journal is what commits, and only EXTRA syncs the folder after that.
  OPTNOISE_RETURN_IF_ERROR(database.Run("PRAGMA synchronous = EXTRA"));
  OPTNOISE_RETURN_IF_ERROR(database.Run("PRAGMA fullfsync = ON"));
  return database;
}

absl::Status LedgerDatabase::Run(const char* sql, const Fields& arguments, const RowReader& read) {
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(connection_.get(), sql, -1, &statement, nullptr) != SQLITE_OK) {
    return LastError();
  }
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(statement, sqlite3_finalize);
  int place = 0;
  for (const std::string_view text : arguments) {
    // A null pointer would bind NULL, not an empty text.
    if (sqlite3_bind_text64(statement, ++place, text.empty() ? "" : text.data(), text.size(),
                            SQLITE_STATIC, SQLITE_UTF8) != SQLITE_OK) {
      return LastError();
    }
  }
  Fields row(sqlite3_column_count(statement));
  int result = SQLITE_OK;
  while ((result = sqlite3_step(statement)) == SQLITE_ROW) {
    for (int i = 0; i < std::ssize(row); ++i) {
      const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement, i));
      row[i] = text == nullptr ? "" : std::string_view(text, sqlite3_column_bytes(statement, i));
    }
    if (read) OPTNOISE_RETURN_IF_ERROR(read(row));
  }
  return result == SQLITE_DONE ? absl::OkStatus() : LastError();
}

absl::StatusOr<std::vector<std::string>> LedgerDatabase::OnlyRow(const char* sql) {
  std::vector<std::string> only;
  OPTNOISE_RETURN_IF_ERROR(Run(sql, {}, [&](const Fields& row) {
    if (!only.empty()) return Damaged("it has a record too many");
    only.assign(row.begin(), row.end());
    return absl::OkStatus();
  }));
  if (only.empty()) return Damaged("a record is missing");
  return only;
}

absl::Status LedgerDatabase::Damaged(std::string_view cause) const {
  return Invalid(path_, " is damaged or is not a ledger: ", cause);
}

// Never ResourceExhausted, even for a full disk: that code means that the budget refused.
absl::Status LedgerDatabase::LastError() const {
  const int code = sqlite3_errcode(connection_.get());
  const char* message = sqlite3_errmsg(connection_.get());
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR) {
    return Damaged(message);
  }
  return absl::UnavailableError(Concat("cannot use the ledger ", path_, ": ", message));
}

}  // namespace optnoise
