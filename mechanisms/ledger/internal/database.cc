#include "optnoise/mechanisms/ledger/internal/database.h"

#include <system_error>

#include "optnoise/lib/support/status.h"

namespace optnoise::internal {

absl::StatusOr<LedgerDatabase> LedgerDatabase::Begin(const std::string& path, LedgerAccess access,
                                                     const std::function<bool()>& interrupted) {
  OPTNOISE_ASSIGN_OR_RETURN(LedgerLock lock, LedgerLock::Take(path, access, interrupted));
  const int mode = lock.writable() ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY;
  LedgerDatabase database(path, std::move(lock));
  sqlite3* connection = nullptr;
  // "unix-none" takes no locks of its own, which would wait for ours.
  const int result = sqlite3_open_v2(path.c_str(), &connection, mode, "unix-none");
  database.connection_.reset(connection);
  if (result != SQLITE_OK) {
    return Invalid("cannot open the ledger ", path, ": ",
                   std::generic_category().message(sqlite3_system_errno(connection)));
  }
  // A trigger or view in the file could discard a charge that appears to succeed.
  sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
  sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
  // Deleting the journal is what commits, and only EXTRA syncs the folder after that.
  OPTNOISE_RETURN_IF_ERROR(database.Run("PRAGMA synchronous = EXTRA"));
  OPTNOISE_RETURN_IF_ERROR(database.Run("BEGIN"));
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
  if (code == SQLITE_READONLY || code == SQLITE_CANTOPEN) {
    return Invalid("cannot write the ledger ", path_,
                   " or its journal in the same folder: ", message);
  }
  return absl::UnavailableError(Concat("cannot use the ledger ", path_, ": ", message));
}

}  // namespace optnoise::internal
