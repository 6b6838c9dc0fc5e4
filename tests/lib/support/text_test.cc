#include "optnoise/lib/support/internal/text.h"

#include <gtest/gtest.h>

#include <random>
#include <vector>

namespace optnoise::internal {
namespace {

TEST(Text, FoldsSpellingsTogetherAndNothingElse) {
  const std::vector<std::vector<std::string>> texts = {
      {"jos\u00e9", "Jose\u0301", "\u00a0JOS\u00c9 ", "\ufeffJose\u200b\u0301"},
      {"jose", " JOSE\t", "\uff2a\uff4f\uff53\uff45"},
      {"diyarbakir", "Diyarbak\u0131r", "D\u0130YARBAKIR"},
      {"strasse", "Stra\u00dfe"},
      {"\u1ead", "a\u0302\u0323", "A\u0323\u0302"},
      {"\ud55c", "\u1112\u1161\u11ab"},
      {"", " ", "\u00ad"},
      {"jos\xe9", " JOS\xe9"},
      {"jos\xe8"},
      {"jos\ufffd"},
      {"\xed\xa0\x80"},
      {std::string("\xc3\xa9\0a", 4)},
      {std::string("\xc3\xa9\0b", 4)}};
  for (const auto& spellings : texts) {
    for (const std::string& spelling : spellings) EXPECT_EQ(FoldText(spelling), spellings[0]);
  }
}

TEST(Text, NormalizingChangesOnlyTheEncoding) {
  EXPECT_EQ(NormalizeText(" Jose\u0301\u00b2"), " Jos\u00e9\u00b2");
  EXPECT_EQ(NormalizeText("Jos\xe9"), "Jos\xe9");
}

TEST(Text, LongTextIsReadWhole) {
  std::string joined;
  std::string apart;
  std::string accents = "a";
  for (int i = 0; i < 100'000; ++i) {
    joined += "\u00e9";
    apart += "E\u0301";
    accents += "\u0301\u0323";
  }
  EXPECT_TRUE(FoldText(apart) == joined);
  EXPECT_TRUE(FoldText(joined) == joined);
  EXPECT_EQ(NormalizeText(accents).size(), accents.size());
}

TEST(Text, BytesThatAreNotTextStayApart) {
  std::mt19937_64 engine(1);
  for (int trial = 0; trial < 5000; ++trial) {
    std::string bytes(engine() % 40, ' ');
    for (char& byte : bytes) byte = static_cast<char>(0x80 | engine());
    bytes.insert(engine() % (bytes.size() + 1), "\xff");
    ASSERT_EQ(FoldText(bytes), bytes);
    ASSERT_EQ(NormalizeText(bytes), bytes);
  }
}

}  // namespace
}  // namespace optnoise::internal
