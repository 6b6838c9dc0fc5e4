#include "optnoise/mechanisms/ledger/ledger.h"

#include <filesystem>
#include <system_error>

#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/ledger/internal/database.h"
#include "optnoise/mechanisms/ledger/internal/file.h"
#include "optnoise/mechanisms/ledger/internal/format.h"
#include "optnoise/mechanisms/ledger/internal/rule.h"

namespace optnoise {
namespace {

using internal::LedgerAccess;
using internal::LedgerDatabase;
using internal::StoredBalance;

// An absolute path survives a change of folder, and SQLite never reads it as ":memory:" or a URI.
absl::StatusOr<std::string> AbsoluteLedgerPath(std::string_view path) {
  std::error_code error;
  std::string absolute = std::filesystem::absolute(path, error).string();
  if (error || path.empty() || path.find('\0') != std::string_view::npos) {
    return Invalid("the ledger needs the name of a file");
  }
  return absolute;
}

absl::StatusOr<StoredBalance> ReadStoredBalance(const std::string& path,
                                                const std::function<bool()>& interrupted) {
  OPTNOISE_ASSIGN_OR_RETURN(LedgerDatabase database,
                            LedgerDatabase::Begin(path, LedgerAccess::kRead, interrupted));
  return ReadBalance(database);
}

// A transaction that holds the charge and lacks only its commit. The lock is taken before the
// balance is read, so no two charges are checked against one balance.
absl::StatusOr<LedgerDatabase> BeginCharge(const std::string& path,
                                           const std::function<bool()>& interrupted,
                                           LedgerEntry entry,
                                           const std::optional<Guarantee>& guarantee) {
  OPTNOISE_RETURN_IF_ERROR(entry.cost.Check());
  OPTNOISE_RETURN_IF_ERROR(internal::CheckStorable(entry.cost));
  if (entry.label.size() > Ledger::kMostLabelBytes) {
    return Invalid("a label may have at most ", Ledger::kMostLabelBytes, " bytes");
  }
  if (guarantee) OPTNOISE_RETURN_IF_ERROR(guarantee->Check());
  entry.guarantee = (guarantee ? *guarantee : entry.cost.guarantee()).ToString();

  OPTNOISE_ASSIGN_OR_RETURN(LedgerDatabase database,
                            LedgerDatabase::Begin(path, LedgerAccess::kWrite, interrupted));
  OPTNOISE_ASSIGN_OR_RETURN(StoredBalance balance, ReadBalance(database));
  OPTNOISE_ASSIGN_OR_RETURN(entry.cost,
                            internal::CostUnderRule(balance.allowance, entry.cost, guarantee));
  OPTNOISE_RETURN_IF_ERROR(internal::CheckAffordable(balance.allowance, balance.used, entry.cost));
  OPTNOISE_ASSIGN_OR_RETURN(const auto now,
                            database.OnlyRow("SELECT strftime('%Y-%m-%dT%H:%M:%SZ', 'now')"));
  entry.time = now[0];
  OPTNOISE_RETURN_IF_ERROR(AppendEntry(database, std::move(balance), entry));
  return database;
}

absl::StatusOr<LedgerBalance> DescribeBalance(const StoredBalance& stored) {
  OPTNOISE_ASSIGN_OR_RETURN(Budget spent,
                            internal::AmountsTo(stored.total, stored.allowance, stored.used));
  return LedgerBalance{.total = stored.total,
                       .spent = std::move(spent),
                       .allowance = stored.allowance,
                       .used = stored.used,
                       .releases = stored.releases,
                       .charges = stored.charges};
}

}  // namespace

absl::StatusOr<Ledger> Ledger::Create(std::string_view path, const Budget& total,
                                      int64_t releases) {
  OPTNOISE_RETURN_IF_ERROR(total.Check());
  if (total.is_gaussian()) return Invalid("a ledger's total is an epsilon and a delta");
  OPTNOISE_RETURN_IF_ERROR(internal::CheckStorable(total));
  if (releases < 1 || releases > kMostReleases) {
    return Invalid("releases must be from 1 to ", kMostReleases, ", not ", releases);
  }
  OPTNOISE_ASSIGN_OR_RETURN(std::string absolute, AbsoluteLedgerPath(path));
  const StoredBalance balance = {.total = total,
                                 .allowance = internal::ChooseAllowance(total, releases),
                                 .releases = releases};
  const auto write = [&balance](const std::string& draft) -> absl::Status {
    OPTNOISE_ASSIGN_OR_RETURN(LedgerDatabase database,
                              LedgerDatabase::Begin(draft, LedgerAccess::kWrite));
    OPTNOISE_RETURN_IF_ERROR(WriteNewLedger(database, balance));
    return database.Run("COMMIT");
  };
  OPTNOISE_RETURN_IF_ERROR(internal::CreateLedgerFile(absolute, write));
  return Ledger(std::move(absolute), {});
}

absl::StatusOr<Ledger> Ledger::Open(std::string_view path, std::function<bool()> interrupted) {
  OPTNOISE_ASSIGN_OR_RETURN(std::string absolute, AbsoluteLedgerPath(path));
  {
    OPTNOISE_ASSIGN_OR_RETURN(LedgerDatabase database,
                              LedgerDatabase::Begin(absolute, LedgerAccess::kRead, interrupted));
    OPTNOISE_ASSIGN_OR_RETURN(const StoredBalance balance, ReadBalance(database));
    OPTNOISE_RETURN_IF_ERROR(CheckLatestEntries(database, balance));
  }
  return Ledger(std::move(absolute), std::move(interrupted));
}

absl::StatusOr<Budget> Ledger::Share(const Rational& part) const {
  if (part.sign() <= 0 || part > 1) {
    return Invalid("a share must be above 0 and at most 1, not ", AmountToString(part));
  }
  OPTNOISE_ASSIGN_OR_RETURN(const StoredBalance balance, ReadStoredBalance(path_, interrupted_));
  return balance.allowance * part;
}

absl::Status Ledger::Charge(const Budget& cost, std::string_view label, std::string_view mechanism,
                            const std::optional<Guarantee>& guarantee) const {
  OPTNOISE_ASSIGN_OR_RETURN(
      LedgerDatabase database,
      BeginCharge(path_, interrupted_, {"", std::string(label), std::string(mechanism), cost},
                  guarantee));
  OPTNOISE_RETURN_IF_ERROR(internal::CheckNotInterrupted(interrupted_));
  return database.Run("COMMIT");
}

absl::Status Ledger::CheckCharge(const Budget& cost, std::string_view label,
                                 const std::optional<Guarantee>& guarantee) const {
  return BeginCharge(path_, interrupted_, {"", std::string(label), "", cost}, guarantee).status();
}

absl::StatusOr<LedgerBalance> Ledger::Balance() const {
  OPTNOISE_ASSIGN_OR_RETURN(const StoredBalance balance, ReadStoredBalance(path_, interrupted_));
  return DescribeBalance(balance);
}

absl::StatusOr<LedgerStatement> Ledger::Read() const {
  OPTNOISE_ASSIGN_OR_RETURN(LedgerDatabase database,
                            LedgerDatabase::Begin(path_, LedgerAccess::kRead, interrupted_));
  OPTNOISE_ASSIGN_OR_RETURN(const StoredBalance stored, ReadBalance(database));
  OPTNOISE_ASSIGN_OR_RETURN(std::vector<LedgerEntry> entries, ReadEntries(database, stored));
  OPTNOISE_ASSIGN_OR_RETURN(LedgerBalance balance, DescribeBalance(stored));
  return LedgerStatement{std::move(balance), std::move(entries)};
}

}  // namespace optnoise
