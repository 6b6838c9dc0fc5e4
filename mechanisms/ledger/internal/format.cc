#include "optnoise/mechanisms/ledger/internal/format.h"

#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "optnoise/lib/support/internal/digest.h"
#include "optnoise/lib/support/status.h"

namespace optnoise::internal {
namespace {

using Fields = LedgerDatabase::Fields;

constexpr std::string_view kLedgerApplicationId = "1869640812";  // "optl"
constexpr std::string_view kLedgerVersion = "2";
constexpr int64_t kLatestEntries = 100;
constexpr int kDigitsOfLongSums = 100;

absl::StatusOr<std::string> HexDigest(const Fields& fields) {
  OPTNOISE_ASSIGN_OR_RETURN(const std::string digest, Digest(fields));
  return absl::BytesToHexString(digest);
}

absl::StatusOr<Budget> ReadAmounts(const LedgerDatabase& database, std::string_view epsilon,
                                   std::string_view delta, std::string_view mu_squared = "0") {
  Budget budget;
  for (const auto& [text, amount] :
       {std::pair(epsilon, &budget.epsilon), std::pair(delta, &budget.delta),
        std::pair(mu_squared, &budget.mu_squared)}) {
    absl::StatusOr<Rational> read = ParseRational(text);
    if (!read.ok() || *read < 0) return database.Damaged("an amount cannot be read");
    *amount = *std::move(read);
  }
  return budget;
}

absl::StatusOr<int64_t> ReadWhole(const LedgerDatabase& database, const std::string& text) {
  int64_t whole = 0;
  if (absl::SimpleAtoi(text, &whole) && whole >= 0) return whole;
  return database.Damaged("a count cannot be read");
}

// The one row of `budget`, whose last field is the checksum of the others.
absl::StatusOr<std::vector<std::string>> ReadCheckedRow(LedgerDatabase& database, const char* sql) {
  OPTNOISE_ASSIGN_OR_RETURN(std::vector<std::string> row, database.OnlyRow(sql));
  OPTNOISE_ASSIGN_OR_RETURN(const std::string checksum,
                            HexDigest(Fields(row.begin(), row.end() - 1)));
  if (checksum != row.back()) return database.Damaged("its balance fails its checksum");
  return row;
}

absl::StatusOr<StoredBalance> ReadVersion1Balance(LedgerDatabase& database) {
  OPTNOISE_ASSIGN_OR_RETURN(
      const auto row,
      ReadCheckedRow(
          database,
          "SELECT epsilon, delta, epsilon_spent, delta_spent, chain, checksum FROM budget"));
  OPTNOISE_ASSIGN_OR_RETURN(const auto last,
                            database.OnlyRow("SELECT coalesce(max(number), 0) FROM entries"));
  StoredBalance balance = {.chain = row[4], .version_1 = true};
  OPTNOISE_ASSIGN_OR_RETURN(balance.total, ReadAmounts(database, row[0], row[1]));
  OPTNOISE_ASSIGN_OR_RETURN(balance.used, ReadAmounts(database, row[2], row[3]));
  OPTNOISE_ASSIGN_OR_RETURN(balance.charges, ReadWhole(database, last[0]));
  balance.allowance = balance.total;
  return balance;
}

absl::Status WriteBalance(LedgerDatabase& database, const StoredBalance& balance) {
  std::vector<std::string> texts = {AmountToString(balance.total.epsilon),
                                    AmountToString(balance.total.delta)};
  for (const Budget* amounts : {&balance.allowance, &balance.used}) {
    for (const Rational* amount : {&amounts->epsilon, &amounts->delta, &amounts->mu_squared}) {
      texts.push_back(AmountToString(*amount));
    }
  }
  texts.insert(texts.end(), {Concat(balance.releases), Concat(balance.charges), balance.chain});
  Fields fields(texts.begin(), texts.end());
  OPTNOISE_ASSIGN_OR_RETURN(const std::string checksum, HexDigest(fields));
  fields.emplace_back(checksum);
  OPTNOISE_RETURN_IF_ERROR(database.Run("DELETE FROM budget"));
  return database.Run("INSERT INTO budget VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", fields);
}

// Leaves the sums to the caller.
absl::Status WriteEntry(LedgerDatabase& database, StoredBalance& balance,
                        const LedgerEntry& entry) {
  const std::vector<std::string> texts = {Concat(++balance.charges),
                                          entry.time,
                                          entry.label,
                                          entry.mechanism,
                                          AmountToString(entry.cost.epsilon),
                                          AmountToString(entry.cost.delta),
                                          AmountToString(entry.cost.mu_squared),
                                          entry.guarantee,
                                          balance.chain};
  const Fields row(texts.begin(), texts.end());
  OPTNOISE_ASSIGN_OR_RETURN(balance.chain, HexDigest(row));
  return database.Run("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row);
}

// Follows the chain from after the first `skipped` entries to the balance. Version 1 can skip none.
absl::StatusOr<std::vector<LedgerEntry>> ReadEntriesAfter(LedgerDatabase& database,
                                                          const StoredBalance& balance,
                                                          int64_t skipped) {
  std::vector<LedgerEntry> entries;
  std::string chain;
  const auto read_version_1 = [&](Fields row) -> absl::Status {
    OPTNOISE_ASSIGN_OR_RETURN(const Budget cost, ReadAmounts(database, row[3], row[4]));
    entries.push_back({std::string(row[0]), std::string(row[1]), std::string(row[2]), cost,
                       cost.guarantee().ToString()});
    row.emplace_back(chain);
    OPTNOISE_ASSIGN_OR_RETURN(chain, HexDigest(row));
    return absl::OkStatus();
  };
  const auto read = [&](const Fields& row) -> absl::Status {
    const bool chain_known = skipped == 0 || !entries.empty();
    if (row[0] != Concat(skipped + std::ssize(entries) + 1) || (chain_known && row[8] != chain)) {
      return database.Damaged("its entries fail their checksum");
    }
    OPTNOISE_ASSIGN_OR_RETURN(Budget cost, ReadAmounts(database, row[4], row[5], row[6]));
    entries.push_back({std::string(row[1]), std::string(row[2]), std::string(row[3]),
                       std::move(cost), std::string(row[7])});
    OPTNOISE_ASSIGN_OR_RETURN(chain, HexDigest(row));
    return absl::OkStatus();
  };
  OPTNOISE_RETURN_IF_ERROR(
      balance.version_1
          ? database.Run(
                "SELECT time, label, mechanism, epsilon, delta FROM entries ORDER BY number", {},
                read_version_1)
          : database.Run("SELECT number, time, label, mechanism, epsilon, delta, mu_squared, "
                         "guarantee, chain FROM entries WHERE number > ? ORDER BY number",
                         {Concat(skipped)}, read));
  if (chain != balance.chain) return database.Damaged("its entries fail their checksum");
  return entries;
}

absl::Status RewriteVersion1(LedgerDatabase& database, StoredBalance& balance) {
  OPTNOISE_ASSIGN_OR_RETURN(const std::vector<LedgerEntry> entries, ReadEntries(database, balance));
  balance = {.total = balance.total, .allowance = balance.allowance, .used = balance.used};
  OPTNOISE_RETURN_IF_ERROR(database.Run("DROP TABLE budget"));
  OPTNOISE_RETURN_IF_ERROR(database.Run("DROP TABLE entries"));
  OPTNOISE_RETURN_IF_ERROR(WriteNewLedger(database, balance));
  for (const LedgerEntry& entry : entries) {
    OPTNOISE_RETURN_IF_ERROR(WriteEntry(database, balance, entry));
  }
  return absl::OkStatus();
}

// Fractions with many different denominators have a sum that no text of bounded length holds.
Rational StorableSum(const Rational& sum, const Rational& most) {
  if (ParseRational(AmountToString(sum)).ok()) return sum;
  return std::min(RoundAmount(sum, kDigitsOfLongSums, Rounding::kUp), most);
}

}  // namespace

absl::Status WriteNewLedger(LedgerDatabase& database, const StoredBalance& balance) {
  for (const std::string& sql :
       {Concat("PRAGMA application_id = ", kLedgerApplicationId),
        Concat("PRAGMA user_version = ", kLedgerVersion),
        Concat("CREATE TABLE budget (epsilon TEXT, delta TEXT, epsilon_allowed TEXT, "
               "delta_allowed TEXT, mu_squared_allowed TEXT, epsilon_spent TEXT, delta_spent TEXT, "
               "mu_squared_spent TEXT, releases TEXT, charges TEXT, chain TEXT, checksum TEXT)"),
        Concat("CREATE TABLE entries (number INTEGER PRIMARY KEY, time TEXT, label TEXT, "
               "mechanism TEXT, epsilon TEXT, delta TEXT, mu_squared TEXT, guarantee TEXT, "
               "chain TEXT)")}) {
    OPTNOISE_RETURN_IF_ERROR(database.Run(sql.c_str()));
  }
  return WriteBalance(database, balance);
}

absl::StatusOr<StoredBalance> ReadBalance(LedgerDatabase& database) {
  OPTNOISE_ASSIGN_OR_RETURN(const auto application, database.OnlyRow("PRAGMA application_id"));
  if (application[0] != kLedgerApplicationId) return database.Damaged("it has no ledger's header");
  OPTNOISE_ASSIGN_OR_RETURN(const auto version, database.OnlyRow("PRAGMA user_version"));
  if (version[0] == "1") return ReadVersion1Balance(database);
  if (version[0] != kLedgerVersion) {
    return Invalid("the ledger has format version ", version[0],
                   ", and this program reads versions 1 and ", kLedgerVersion);
  }
  OPTNOISE_ASSIGN_OR_RETURN(
      const auto row,
      ReadCheckedRow(database,
                     "SELECT epsilon, delta, epsilon_allowed, delta_allowed, mu_squared_allowed, "
                     "epsilon_spent, delta_spent, mu_squared_spent, releases, charges, chain, "
                     "checksum FROM budget"));
  StoredBalance balance = {.chain = row[10]};
  OPTNOISE_ASSIGN_OR_RETURN(balance.total, ReadAmounts(database, row[0], row[1]));
  OPTNOISE_ASSIGN_OR_RETURN(balance.allowance, ReadAmounts(database, row[2], row[3], row[4]));
  OPTNOISE_ASSIGN_OR_RETURN(balance.used, ReadAmounts(database, row[5], row[6], row[7]));
  OPTNOISE_ASSIGN_OR_RETURN(balance.releases, ReadWhole(database, row[8]));
  OPTNOISE_ASSIGN_OR_RETURN(balance.charges, ReadWhole(database, row[9]));
  if (!balance.allowance.Check().ok()) return database.Damaged("its allowance is no budget");
  return balance;
}

absl::StatusOr<std::vector<LedgerEntry>> ReadEntries(LedgerDatabase& database,
                                                     const StoredBalance& balance) {
  OPTNOISE_ASSIGN_OR_RETURN(const auto verdict, database.OnlyRow("PRAGMA quick_check(1)"));
  if (verdict[0] != "ok") return database.Damaged("SQLite finds its pages inconsistent");
  return ReadEntriesAfter(database, balance, 0);
}

absl::Status CheckLatestEntries(LedgerDatabase& database, const StoredBalance& balance) {
  if (balance.charges <= kLatestEntries) return ReadEntries(database, balance).status();
  if (balance.version_1) return absl::OkStatus();  // A charge checks them all, as it rewrites them.
  return ReadEntriesAfter(database, balance, balance.charges - kLatestEntries).status();
}

absl::Status AppendEntry(LedgerDatabase& database, StoredBalance balance,
                         const LedgerEntry& entry) {
  const Budget sum = balance.used + entry.cost;
  const Budget used = {StorableSum(sum.epsilon, balance.allowance.epsilon),
                       StorableSum(sum.delta, balance.allowance.delta),
                       StorableSum(sum.mu_squared, balance.allowance.mu_squared)};
  OPTNOISE_RETURN_IF_ERROR(CheckStorable(entry.cost));
  OPTNOISE_RETURN_IF_ERROR(CheckStorable(used));
  if (balance.version_1) OPTNOISE_RETURN_IF_ERROR(RewriteVersion1(database, balance));
  OPTNOISE_RETURN_IF_ERROR(WriteEntry(database, balance, entry));
  balance.used = used;
  return WriteBalance(database, balance);
}

absl::Status CheckStorable(const Budget& amount) {
  for (const Rational* part : {&amount.epsilon, &amount.delta, &amount.mu_squared}) {
    if (const auto read = ParseRational(AmountToString(*part)); !read.ok()) {
      return Invalid("the ledger cannot hold this amount exactly: ", read.status().message());
    }
  }
  return absl::OkStatus();
}

}  // namespace optnoise::internal
