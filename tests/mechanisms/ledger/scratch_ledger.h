// A ledger in a folder of its own, and ways to tamper with it.
#pragma once

#include <gtest/gtest.h>
#include <sqlite3.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>

#include "optnoise/mechanisms/ledger/ledger.h"
#include "optnoise/tests/support/status.h"

namespace optnoise {

class LedgerTest : public testing::Test {
 protected:
  // In memory if possible, since every charge waits for the disk.
  LedgerTest()
      : folder_((access("/dev/shm", W_OK) == 0 ? "/dev/shm/" : testing::TempDir()) +
                "ledger-XXXXXX") {
    if (mkdtemp(folder_.data()) == nullptr) throw std::runtime_error("no scratch folder");
    path_ = folder_ + "/budget.db";
  }
  ~LedgerTest() override { std::filesystem::remove_all(folder_); }

  Ledger Make(std::string_view epsilon, std::string_view delta = "0", int64_t releases = 1) const {
    return Must(Ledger::Create(path_, Must(Budget::Parse(epsilon, delta)), releases));
  }
  static absl::Status Pay(const Ledger& ledger, std::string_view epsilon,
                          std::string_view delta = "0") {
    return ledger.Charge(Must(Budget::Parse(epsilon, delta)), "test", "laplace");
  }
  std::string Bytes() const {
    std::ostringstream bytes;
    bytes << std::ifstream(path_, std::ios::binary).rdbuf();
    return bytes.str();
  }
  void Replace(const std::string& bytes) const { std::ofstream(path_, std::ios::binary) << bytes; }
  void Edit(const char* sql) const {
    sqlite3* connection = nullptr;
    sqlite3_open(path_.c_str(), &connection);
    EXPECT_EQ(sqlite3_exec(connection, sql, nullptr, nullptr, nullptr), SQLITE_OK);
    sqlite3_close(connection);
  }

  std::string folder_;
  std::string path_;
};

}  // namespace optnoise
