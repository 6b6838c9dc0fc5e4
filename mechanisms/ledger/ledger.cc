#include "optnoise/mechanisms/ledger/ledger.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/ledger/internal/format.h"

namespace optnoise {
namespace {

// An absolute path survives a change of folder, and SQLite never reads it as ":memory:" or a URI.
absl::StatusOr<std::string> AbsoluteLedgerPath(std::string_view path) {
  std::error_code error;
  std::string absolute = std::filesystem::absolute(path, error).string();
  if (error || path.empty() || path.find('\0') != std::string_view::npos) {
    return Invalid("the ledger needs the name of a file");
  }
  return absolute;
}

absl::Status WriteNewLedger(const std::string& path, const Budget& total) {
  OPTNOISE_ASSIGN_OR_RETURN(LedgerDatabase database, LedgerDatabase::Open(path));
  OPTNOISE_RETURN_IF_ERROR(database.Run("BEGIN IMMEDIATE"));
  OPTNOISE_RETURN_IF_ERROR(CreateTables(database, total));
  return database.Run("COMMIT");
}

absl::StatusOr<LedgerBalance> VerifyLedger(const std::string& path,
                                           std::vector<LedgerEntry>* entries) {
  OPTNOISE_ASSIGN_OR_RETURN(LedgerDatabase database, LedgerDatabase::Open(path));
  OPTNOISE_RETURN_IF_ERROR(database.Run("BEGIN"));
  OPTNOISE_ASSIGN_OR_RETURN(LedgerBalance balance, ReadBalance(database));
  OPTNOISE_RETURN_IF_ERROR(ReadEntries(database, balance, entries));
  return balance;
}

absl::Status CheckLeft(std::string_view name, const Rational& cost, const Rational& left) {
  if (cost <= left) return absl::OkStatus();
  return absl::ResourceExhaustedError(Concat("the budget refuses this release: it costs ", name,
                                             ' ', AmountToString(cost), ", and ",
                                             AmountToString(left), " is left"));
}

absl::Status CheckAgainst(const LedgerBalance& balance, const Budget& cost,
                          std::string_view label) {
  OPTNOISE_RETURN_IF_ERROR(cost.Check());
  if (cost.is_gaussian()) return Invalid("this ledger adds epsilons, so it needs an epsilon");
  if (label.size() > Ledger::kMostLabelBytes) {
    return Invalid("a label may have at most ", Ledger::kMostLabelBytes, " bytes");
  }
  OPTNOISE_RETURN_IF_ERROR(CheckStorable(cost));
  const Budget left = balance.total - balance.spent;
  OPTNOISE_RETURN_IF_ERROR(CheckLeft("epsilon", cost.epsilon, left.epsilon));
  OPTNOISE_RETURN_IF_ERROR(CheckLeft("delta", cost.delta, left.delta));
  return CheckStorable(balance.spent + cost);
}

}  // namespace

absl::StatusOr<Ledger> Ledger::Create(std::string_view path, const Budget& total) {
  OPTNOISE_RETURN_IF_ERROR(total.Check());
  OPTNOISE_RETURN_IF_ERROR(CheckStorable(total));
  OPTNOISE_ASSIGN_OR_RETURN(std::string absolute, AbsoluteLedgerPath(path));
  const int file = open(absolute.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (file < 0) {
    if (errno == EEXIST)
      return Invalid(path, " already exists, and a ledger never replaces a file");
    return Invalid("cannot create the ledger ", path, ": ", std::generic_category().message(errno));
  }
  close(file);
  if (absl::Status written = WriteNewLedger(absolute, total); !written.ok()) {
    unlink(absolute.c_str());
    return written;
  }
  return Ledger(std::move(absolute));
}

absl::StatusOr<Ledger> Ledger::Open(std::string_view path) {
  OPTNOISE_ASSIGN_OR_RETURN(std::string absolute, AbsoluteLedgerPath(path));
  OPTNOISE_RETURN_IF_ERROR(VerifyLedger(absolute, nullptr).status());
  return Ledger(std::move(absolute));
}

absl::StatusOr<Budget> Ledger::Share(const Rational& part) const {
  if (part <= 0 || part > 1) return Invalid("a share must be above 0 and at most 1");
  OPTNOISE_ASSIGN_OR_RETURN(LedgerDatabase database, LedgerDatabase::Open(path_));
  OPTNOISE_ASSIGN_OR_RETURN(const LedgerBalance balance, ReadBalance(database));
  return balance.total * part;
}

absl::Status Ledger::Charge(const Budget& cost, std::string_view label,
                            std::string_view mechanism) const {
  OPTNOISE_ASSIGN_OR_RETURN(LedgerDatabase database, LedgerDatabase::Open(path_));
  // The write lock comes before the read, so no two charges are checked against one balance.
  OPTNOISE_RETURN_IF_ERROR(database.Run("BEGIN IMMEDIATE"));
  OPTNOISE_ASSIGN_OR_RETURN(const LedgerBalance balance, ReadBalance(database));
  OPTNOISE_RETURN_IF_ERROR(CheckAgainst(balance, cost, label));
  OPTNOISE_ASSIGN_OR_RETURN(const auto now,
                            database.OnlyRow("SELECT strftime('%Y-%m-%dT%H:%M:%SZ', 'now')"));
  OPTNOISE_RETURN_IF_ERROR(
      AppendEntry(database, balance, {now[0], std::string(label), std::string(mechanism), cost}));
  return database.Run("COMMIT");
}

absl::Status Ledger::CheckCharge(const Budget& cost, std::string_view label) const {
  OPTNOISE_ASSIGN_OR_RETURN(LedgerDatabase database, LedgerDatabase::Open(path_));
  OPTNOISE_ASSIGN_OR_RETURN(const LedgerBalance balance, ReadBalance(database));
  return CheckAgainst(balance, cost, label);
}

absl::StatusOr<LedgerStatement> Ledger::Read() const {
  std::vector<LedgerEntry> entries;
  OPTNOISE_ASSIGN_OR_RETURN(const LedgerBalance balance, VerifyLedger(path_, &entries));
  return LedgerStatement{balance.total, balance.spent, std::move(entries)};
}

}  // namespace optnoise
