#include <absl/strings/str_split.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <vector>

#include "optnoise/lib/support/status.h"
#include "optnoise/tests/support/status.h"
#include "optnoise/tools/cli/files/output_folder.h"
#include "optnoise/tools/cli/files/shuffler.h"

namespace optnoise::cli {
namespace {

class FolderOfResults : public testing::Test {
 protected:
  FolderOfResults() { std::filesystem::create_directory(parent_); }
  ~FolderOfResults() override { std::filesystem::remove_all(parent_); }

  std::string parent_ = Concat(testing::TempDir(), "optnoise-folder-", getpid());
  std::string path_ = parent_ + "/out";
};

TEST_F(FolderOfResults, AppearsWholeAfterTheHook) {
  OutputFolder folder = Must(OutputFolder::Open(path_ + "/"));
  EXPECT_TRUE(std::filesystem::is_empty(parent_));
  folder.BeforeRelease([&] {
    EXPECT_FALSE(std::filesystem::exists(path_));
    for (const auto& entry : std::filesystem::recursive_directory_iterator(parent_)) {
      EXPECT_TRUE(entry.is_directory() || entry.file_size() == 0);
    }
    return absl::OkStatus();
  });
  folder.Add("a.csv", "first");
  folder.Add("b.csv", "second");
  Must(folder.Commit());
  EXPECT_EQ(Must(ReadWholeFile(path_ + "/b.csv", 100)), "second");
  EXPECT_TRUE(FailsWith(OutputFolder::Open(path_), "not an empty folder"));
  EXPECT_TRUE(FailsWith(OutputFolder::Open(path_ + "/a.csv"), "not an empty folder"));
  EXPECT_TRUE(FailsWith(OutputFolder::Open(path_ + "/no/such"), "cannot write"));
}

TEST_F(FolderOfResults, LeavesNothingIfTheHookRefuses) {
  OutputFolder folder = Must(OutputFolder::Open(path_));
  folder.BeforeRelease([] { return absl::ResourceExhaustedError("spent"); });
  folder.Add("a.csv", "noisy");
  EXPECT_TRUE(absl::IsResourceExhausted(folder.Commit()));
  EXPECT_TRUE(std::filesystem::is_empty(parent_));
}

TEST_F(FolderOfResults, FailsBeforeTheHookIfItCanFail) {
  for (const std::string& name : {Concat("a.csv"), Concat("../b"), std::string(300, 'n'), path_}) {
    OutputFolder folder = Must(OutputFolder::Open(path_));
    folder.BeforeRelease([] { return absl::ResourceExhaustedError("too late"); });
    folder.Add("a.csv", "");
    if (name == path_) {
      std::ofstream(path_) << "made meanwhile";
    } else {
      folder.Add(name, "");
    }
    EXPECT_TRUE(absl::IsInvalidArgument(folder.Commit())) << name;
  }
}

TEST_F(FolderOfResults, TakesThePlaceAndPermissionsOfAnEmptyOne) {
  std::filesystem::create_directory(path_);
  std::filesystem::permissions(path_, std::filesystem::perms::owner_all);
  OutputFolder folder = Must(OutputFolder::Open(path_));
  folder.Add("a.csv", "first");
  Must(folder.Commit());
  EXPECT_TRUE(std::filesystem::exists(path_ + "/a.csv"));
  EXPECT_EQ(std::filesystem::status(path_).permissions(), std::filesystem::perms::owner_all);
}

std::vector<std::string> Shuffled(const std::vector<std::string>& rows, size_t memory_bytes) {
  Shuffler shuffler(memory_bytes);
  for (const std::string& row : rows) Must(shuffler.Add(row + ","));
  std::string joined;
  Must(shuffler.Drain([&](std::string_view some) { joined += some; }));
  joined.pop_back();
  return absl::StrSplit(joined, ',');
}

// The bounds are over 6.5 standard deviations wide.
TEST(Shuffler, MakesEveryOrderAsLikely) {
  std::map<std::vector<std::string>, int> seen;
  for (int i = 0; i < 12'000; ++i) ++seen[Shuffled({"a", "b", "c"}, 1000)];
  EXPECT_EQ(seen.size(), 6);
  for (const auto& [order, times] : seen) EXPECT_NEAR(times, 2000, 290);
}

TEST(Shuffler, KeepsNoTraceOfTheOrderOnDisk) {
  std::vector<std::string> rows = {"", std::string(200'000, 'x')};
  for (int i = 100'000; i < 120'000; ++i) rows.push_back(Concat(i));
  std::vector<std::string> shuffled = Shuffled(rows, 8000);
  int rises = 0;
  int early_among_first = 0;
  for (size_t i = 1; i < shuffled.size(); ++i) {
    rises += shuffled[i - 1] < shuffled[i] ? 1 : 0;
    early_among_first += i < 10'000 && shuffled[i] < "110000" ? 1 : 0;
  }
  EXPECT_NEAR(rises, 10'000, 290);
  EXPECT_NEAR(early_among_first, 5000, 250);
  std::sort(rows.begin(), rows.end());
  std::sort(shuffled.begin(), shuffled.end());
  EXPECT_TRUE(shuffled == rows);
}

}  // namespace
}  // namespace optnoise::cli
