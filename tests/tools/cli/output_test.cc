#include "optnoise/tools/cli/output/output.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <limits>

#include "optnoise/lib/support/status.h"
#include "optnoise/tests/support/status.h"
#include "optnoise/tools/cli/output/report.h"

namespace optnoise::cli {
namespace {

class OutputToFile : public testing::Test {
 protected:
  ~OutputToFile() override { unlink(path_.c_str()); }

  Output Open() const {
    Options options;
    OutputFile option = OutputOption(&options);
    EXPECT_TRUE(option.Give(path_).ok());
    return Must(Output::Open(option));
  }

  std::string path_ = Concat(testing::TempDir(), "optnoise-output-", getpid());
};

TEST_F(OutputToFile, RunsTheHookOnceBeforeTheFileAppears) {
  Output output = Open();
  int calls = 0;
  output.BeforeRelease([&] {
    calls += std::filesystem::exists(path_) ? 100 : 1;
    return absl::OkStatus();
  });
  std::string text;
  for (int i = 0; text.size() < 2 * Spool::kMemoryBytes; ++i) text += Concat(i, '\n');
  output.Write(text);
  EXPECT_EQ(calls, 0);
  ASSERT_TRUE(output.Release().ok());
  output.Write("end");
  EXPECT_EQ(calls, 0);
  EXPECT_FALSE(std::filesystem::exists(path_));
  ASSERT_TRUE(output.Commit().ok());
  EXPECT_EQ(calls, 1);
  EXPECT_TRUE(Must(ReadWholeFile(path_, 2 * text.size())) == text + "end");
}

TEST_F(OutputToFile, ReleasesNothingOnceTheHookHasRefused) {
  Output output = Open();
  output.BeforeRelease([] { return absl::ResourceExhaustedError("spent"); });
  output.Write("noisy");
  EXPECT_TRUE(absl::IsResourceExhausted(output.Commit()));
  output.Write("more");
  EXPECT_TRUE(absl::IsResourceExhausted(output.Commit()));
  EXPECT_FALSE(std::filesystem::exists(path_));
}

TEST(Report, WritesInfinityAndAllDigitsAsJson) {
  Report report;
  report.Set("a", std::numeric_limits<double>::infinity()).Set("b", 0.1 + 0.2).Set("c", true);
  EXPECT_EQ(report.ToJson(),
            "{\n  \"a\": \"inf\",\n  \"b\": 0.30000000000000004,\n  \"c\": true\n}");
}

TEST(Report, AlignsRowsAndDropsControlCharacters) {
  Report report;
  report.Set("rows", std::vector{Report().Set("name", "é\033x").Set("share", 0.5),
                                 Report().Set("share", 1)});
  EXPECT_EQ(report.ToText(), "name  share\né x   0.5\n      1\n");
}

}  // namespace
}  // namespace optnoise::cli
