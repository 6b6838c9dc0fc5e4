// Inputs that once broke a fuzzer's property, and ordinary ones that keep the properties honest.
#include <string>

#include "optnoise/tests/support/status.h"
#include "optnoise/tools/fuzz/properties/properties.h"

namespace optnoise::fuzz {
namespace {

using std::string_literals::operator""s;

TEST(Replay, Tables) {
  for (const std::string& bytes :
       {"\0a,b\n1.5,\"x\"\"y\"\n-0.0,=1\n"s, "\2title\nA;B\r\n1,5;2e-320"s, "\1a\n\"open"s}) {
    EXPECT_EQ(CheckTable(bytes), absl::OkStatus()) << bytes;
  }
}

TEST(Replay, Events) {
  for (const char* text : {"gaussian:sigma=3,count=10", "dp:epsilon=0.1,delta=1e-9", "laplace:"}) {
    EXPECT_EQ(CheckEvent(text, true), absl::OkStatus()) << text;
  }
}

TEST(Replay, Losses) {
  for (const char* text : {"absolute", "quantile:0.9", "huber:1/3", "power:0"}) {
    EXPECT_EQ(CheckLoss(text, true), absl::OkStatus()) << text;
  }
}

// Each plan differs from a good one in one byte.
TEST(Replay, Plans) {
  const std::string good =
      "epsilon=1\ndelta=1e-6\nperson='p'\nwhere='x>0'\ncolumns.a.bins=[0,5,inf]\ncolumns.b={}\n"
      "[[tables]]\nname='t'\ngroup_by=['a']\nrunning='a'\ncount=true\nweight=2";
  for (size_t at = 0; at < good.size(); ++at) {
    for (const char letter : "[\n9-\xff") {
      const std::string text = good.substr(0, at) + letter + good.substr(at + 1);
      EXPECT_EQ(CheckPublicationPlan(text), absl::OkStatus()) << text;
    }
  }
}

TEST(Replay, PartialResults) {
  for (const std::string& bytes : {"\0\0"s, "\1\0"s, "\2\0"s, "\2\0\xff"s, "\1\xf0"s}) {
    EXPECT_EQ(CheckPartial(bytes), absl::OkStatus());
  }
}

}  // namespace
}  // namespace optnoise::fuzz
