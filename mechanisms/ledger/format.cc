#include "optnoise/mechanisms/ledger/internal/format.h"

#include <absl/strings/escaping.h>

#include "optnoise/lib/support/internal/digest.h"
#include "optnoise/lib/support/status.h"

namespace optnoise {
namespace {

using internal::Digest;

using Fields = LedgerDatabase::Fields;

constexpr std::string_view kLedgerApplicationId = "1869640812";  // "optl"
constexpr std::string_view kLedgerVersion = "1";

absl::StatusOr<std::string> HexDigest(const Fields& fields) {
  OPTNOISE_ASSIGN_OR_RETURN(const std::string digest, Digest(fields));
  return absl::BytesToHexString(digest);
}

absl::Status ExtendChain(std::string& chain, Fields entry) {
  entry.emplace_back(chain);
  OPTNOISE_ASSIGN_OR_RETURN(chain, HexDigest(entry));
  return absl::OkStatus();
}

absl::StatusOr<Budget> ReadAmounts(const LedgerDatabase& database, std::string_view epsilon_text,
                                   std::string_view delta_text) {
  const absl::StatusOr<Rational> epsilon = ParseRational(epsilon_text);
  const absl::StatusOr<Rational> delta = ParseRational(delta_text);
  if (epsilon.ok() && delta.ok() && *epsilon >= 0 && *delta >= 0) return Budget{*epsilon, *delta};
  return database.Damaged("an amount cannot be read");
}

absl::Status WriteBalance(LedgerDatabase& database, const LedgerBalance& balance) {
  const std::vector<std::string> texts = {
      AmountToString(balance.total.epsilon), AmountToString(balance.total.delta),
      AmountToString(balance.spent.epsilon), AmountToString(balance.spent.delta), balance.chain};
  Fields fields(texts.begin(), texts.end());
  OPTNOISE_ASSIGN_OR_RETURN(const std::string checksum, HexDigest(fields));
  fields.emplace_back(checksum);
  OPTNOISE_RETURN_IF_ERROR(database.Run("DELETE FROM budget"));
  return database.Run("INSERT INTO budget VALUES (?, ?, ?, ?, ?, ?)", fields);
}

}  // namespace

absl::Status CreateTables(LedgerDatabase& database, const Budget& total) {
  for (const std::string& sql :
       {Concat("PRAGMA application_id = ", kLedgerApplicationId),
        Concat("PRAGMA user_version = ", kLedgerVersion),
        Concat("CREATE TABLE budget (epsilon TEXT, delta TEXT, epsilon_spent TEXT, "
               "delta_spent TEXT, chain TEXT, checksum TEXT)"),
        Concat("CREATE TABLE entries (number INTEGER PRIMARY KEY, time TEXT, label TEXT, "
               "mechanism TEXT, epsilon TEXT, delta TEXT)")}) {
    OPTNOISE_RETURN_IF_ERROR(database.Run(sql.c_str()));
  }
  return WriteBalance(database, {total, {}, ""});
}

absl::StatusOr<LedgerBalance> ReadBalance(LedgerDatabase& database) {
  OPTNOISE_ASSIGN_OR_RETURN(const auto application, database.OnlyRow("PRAGMA application_id"));
  if (application[0] != kLedgerApplicationId) return database.Damaged("it has no ledger's header");
  OPTNOISE_ASSIGN_OR_RETURN(const auto version, database.OnlyRow("PRAGMA user_version"));
  if (version[0] != kLedgerVersion) {
    return Invalid("the ledger has format version ", version[0],
                   ", and this program reads version ", kLedgerVersion);
  }
  OPTNOISE_ASSIGN_OR_RETURN(
      const auto row,
      database.OnlyRow(
          "SELECT epsilon, delta, epsilon_spent, delta_spent, chain, checksum FROM budget"));
  OPTNOISE_ASSIGN_OR_RETURN(const std::string checksum,
                            HexDigest(Fields(row.begin(), row.end() - 1)));
  if (checksum != row.back()) return database.Damaged("its balance fails its checksum");
  LedgerBalance balance;
  OPTNOISE_ASSIGN_OR_RETURN(balance.total, ReadAmounts(database, row[0], row[1]));
  OPTNOISE_ASSIGN_OR_RETURN(balance.spent, ReadAmounts(database, row[2], row[3]));
  balance.chain = row[4];
  return balance;
}

absl::Status ReadEntries(LedgerDatabase& database, const LedgerBalance& balance,
                         std::vector<LedgerEntry>* entries) {
  OPTNOISE_ASSIGN_OR_RETURN(const auto verdict, database.OnlyRow("PRAGMA quick_check(1)"));
  if (verdict[0] != "ok") return database.Damaged("SQLite finds its pages inconsistent");
  std::string chain;
  const auto read = [&](const Fields& row) -> absl::Status {
    if (entries != nullptr) {
      OPTNOISE_ASSIGN_OR_RETURN(Budget cost, ReadAmounts(database, row[3], row[4]));
      entries->push_back(
          {std::string(row[0]), std::string(row[1]), std::string(row[2]), std::move(cost)});
    }
    return ExtendChain(chain, row);
  };
  OPTNOISE_RETURN_IF_ERROR(database.Run(
      "SELECT time, label, mechanism, epsilon, delta FROM entries ORDER BY number", {}, read));
  if (chain != balance.chain) return database.Damaged("its entries fail their checksum");
  return absl::OkStatus();
}

absl::Status AppendEntry(LedgerDatabase& database, LedgerBalance balance,
                         const LedgerEntry& entry) {
  const std::string epsilon = AmountToString(entry.cost.epsilon);
  const std::string delta = AmountToString(entry.cost.delta);
  const Fields row = {entry.time, entry.label, entry.mechanism, epsilon, delta};
  OPTNOISE_RETURN_IF_ERROR(database.Run("INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?)", row));
  OPTNOISE_RETURN_IF_ERROR(ExtendChain(balance.chain, row));
  balance.spent = balance.spent + entry.cost;
  return WriteBalance(database, balance);
}

absl::Status CheckStorable(const Budget& amount) {
  for (const Rational& part : {amount.epsilon, amount.delta}) {
    if (const auto read = ParseRational(AmountToString(part)); !read.ok()) {
      return Invalid("the ledger cannot hold this amount exactly: ", read.status().message());
    }
  }
  return absl::OkStatus();
}

}  // namespace optnoise
