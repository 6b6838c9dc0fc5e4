// The ledger as a file that threads and processes share.
#include "optnoise/mechanisms/ledger/internal/file.h"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>
#include <fstream>
#include <thread>
#include <vector>

#include "optnoise/tests/mechanisms/ledger/scratch_ledger.h"

namespace optnoise {
namespace {

using internal::LedgerAccess;
using internal::LedgerLock;

class UnderEachRule : public LedgerTest, public testing::WithParamInterface<int> {};
INSTANTIATE_TEST_SUITE_P(Releases, UnderEachRule, testing::Values(1, 30));

TEST_P(UnderEachRule, ThreadsSpendAllOfItAndNoMore) {
  const Ledger ledger = Make("1", "1e-6", GetParam());
  EXPECT_EQ(Must(ledger.Balance()).rule() == LedgerRule::kGaussian, GetParam() > 1);
  const Budget share = Must(ledger.Share(Rational(1, 30)));
  std::atomic<int> paid = 0;
  std::vector<std::thread> threads(6);
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      absl::Status status;
      while ((status = ledger.Charge(share, "", "")).ok()) ++paid;
      EXPECT_TRUE(absl::IsResourceExhausted(status)) << status;
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(paid, 30);
  EXPECT_EQ(Must(ledger.Read()).entries.size(), 30);
}

TEST_F(LedgerTest, TheLockOutlastsAnotherDescriptorAndExcludesSqlite) {
  Make("1");
  const LedgerLock lock = Must(LedgerLock::Take(path_, LedgerAccess::kWrite, {}));
  close(open(path_.c_str(), O_RDONLY));
  EXPECT_TRUE(absl::IsCancelled(Ledger::Open(path_, [] { return true; }).status()));
  sqlite3* connection = nullptr;
  sqlite3_open(path_.c_str(), &connection);
  EXPECT_EQ(sqlite3_exec(connection, "BEGIN IMMEDIATE", nullptr, nullptr, nullptr), SQLITE_BUSY);
  sqlite3_close(connection);
}

TEST_F(LedgerTest, AnInterruptionChargesNothing) {
  Make("1");
  const Ledger ledger = Must(Ledger::Open(path_, [] { return true; }));
  EXPECT_TRUE(absl::IsCancelled(Pay(ledger, "1")));
  EXPECT_EQ(Must(ledger.Balance()).charges, 0);
}

TEST_F(LedgerTest, ASecondNameIsRefusedUnlessItIsASymbolicLink) {
  const Ledger ledger = Make("1");
  const std::string other = folder_ + "/other.db";
  std::filesystem::create_hard_link(path_, other);
  EXPECT_TRUE(FailsWith(Pay(ledger, "0.5"), "second name"));
  EXPECT_TRUE(FailsWith(Ledger::Open(other), "second name"));
  std::filesystem::remove(other);
  std::filesystem::create_symlink(path_, other);
  const Ledger linked = Must(Ledger::Open(other, [&] {
    EXPECT_TRUE(std::filesystem::exists(path_ + "-journal"));
    return false;
  }));
  Must(Pay(linked, "0.5"));
  EXPECT_EQ(Must(ledger.Balance()).charges, 1);
}

TEST_F(LedgerTest, ItHasNoNameUntilItIsWhole) {
  const absl::Status failed = internal::CreateLedgerFile(path_, [&](const std::string&) {
    EXPECT_FALSE(std::filesystem::exists(path_));
    return absl::UnavailableError("full");
  });
  EXPECT_TRUE(FailsWith(failed, "full"));
  EXPECT_TRUE(std::filesystem::is_empty(folder_));
  const absl::Status overtaken = internal::CreateLedgerFile(path_, [&](const std::string&) {
    Replace("theirs");
    return absl::OkStatus();
  });
  EXPECT_TRUE(FailsWith(overtaken, "already exists"));
  EXPECT_EQ(Bytes(), "theirs");
}

TEST_F(LedgerTest, ItIsNotMadeBesideTheJournalOfAnother) {
  std::ofstream(path_ + "-journal") << "unfinished";
  EXPECT_TRUE(FailsWith(Ledger::Create(path_, {1, 0}), "earlier ledger"));
}

}  // namespace
}  // namespace optnoise
