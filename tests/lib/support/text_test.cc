#include "optnoise/lib/support/internal/text.h"

#include <gtest/gtest.h>
#include <utf8proc.h>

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

// A character beyond the first plane sends a text through utf8proc whole.
TEST(Text, FoldingByCharacterAgreesWithFoldingWhole) {
  const std::string beyond = "|\U0001F600";
  const auto encode = [](uint32_t point) {
    std::string bytes(4, '\0');
    bytes.resize(utf8proc_encode_char(static_cast<int32_t>(point),
                                      reinterpret_cast<uint8_t*>(bytes.data())));
    return bytes;
  };
  // Each of these joins with something that may follow it.
  const std::vector<std::string> before = {"A", "\u0131", "\u304b", "\uac00", "\u1100", "\u0b47"};
  for (uint32_t point = 0x80; point <= 0xFFFF; ++point) {
    if (point == 0x3400) point = 0xA000;  // Ideographs are all alike.
    if (point == 0xAC40) point = 0xD780;  // So are syllables.
    if (point == 0xD810) point = 0xF900;
    std::string text;
    for (const std::string& first : before) text += first + encode(point);
    text += '.';
    ASSERT_EQ(IsUtf8(text), IsUtf8(text + beyond)) << point;
    ASSERT_EQ(FoldText(text) + beyond, FoldText(text + beyond)) << point;
    ASSERT_EQ(NormalizeText(text) + beyond, NormalizeText(text + beyond)) << point;
  }
  for (const char* bytes : {"\xc1\xa9", "\xe0\x83\xa9", "\xc3", "\xe4\xb8", "\xc3(", "\xa9"}) {
    EXPECT_FALSE(IsUtf8(bytes));
  }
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
