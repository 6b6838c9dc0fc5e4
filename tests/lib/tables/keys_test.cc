#include "optnoise/lib/tables/keys.h"

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "optnoise/lib/tables/internal/key_index.h"

namespace optnoise::internal {
namespace {

TEST(Keys, SpellingsOfOnePersonAgreeAndOthersDiffer) {
  const std::vector<std::vector<std::string>> people = {
      {"7", "007", "7.0", "+7", " 7 ", "7.", "0.7e1", "70E-1"},
      {"100000", "1e+05", "1.0E5"},
      {"0", "-0", "0.00"},
      {"0E0", "0e0"},
      {"0E8"},
      {"1e5"},
      {"-7", "-07.0", "\u22127"},
      {"1.5", "1.50", "15e-1"},
      {"9007199254740993", "9007199254740993.0"},
      {"9007199254740992"},
      {"12e+345"},
      {"120e+344"},
      {"Ann Lee", "ann lee", " ANN\t LEE\r", "Ann\u00a0Lee", "Ann\u2028Lee", "\ufeffAnn Lee\u200b"},
      {"annlee"},
      {"O'Neil", "O\u2019Neil", "o\u02bcneil"},
      {"18-24", "18\u201324", "18\u201124"},
      {"2024-01-05", "2024-01-05 00:00:00", "2024-01-05T00:00", "2024/1/5",
       "2024-01-05 00:00:00.000"},
      {"2024-01-05 00:00:00.5", "2024-01-05T00:00:00.500000"},
      {"2024-01-05T00:00Z", "2024-01-05 01:00:00+01:00", "2024-01-04 18:30:00-0530",
       "2024-01-05 00:00:00 UTC"},
      {"2024-02-30"},
      {"2024-03-01"},
      {"JOSÉ", "josé", "Jose\u0301"},
      {"ΝΊΚΟΣ", "Νίκος"},
      {"jos\xe9", "JOS\xe9"},
      {"jos\xe8"}};
  std::set<std::string> keys;
  for (const auto& spellings : people) {
    const std::string key = CanonicalKey(spellings[0]);
    EXPECT_TRUE(keys.insert(key).second) << key;
    EXPECT_EQ(CanonicalKey(key), key);
    for (const std::string& spelling : spellings) EXPECT_EQ(CanonicalKey(spelling), key);
  }
}

TEST(Keys, OnlyOneSpellingOfAnIntegerIsPlain) {
  EXPECT_EQ(PlainInteger("0"), 0);
  EXPECT_EQ(PlainInteger("-12"), -12);
  EXPECT_EQ(PlainInteger("-9223372036854775808"), INT64_MIN);
  for (const char* text : {"", "-", "-0", "07", "+7", "7 ", "7.0", "9223372036854775808"}) {
    EXPECT_EQ(PlainInteger(text), std::nullopt) << text;
  }
}

template <class Index, class Key, class Draw>
void ExpectNumbersAsAMapGives(Draw draw) {
  Index index;
  std::map<decltype(draw()), uint32_t> expected;
  uint32_t next = 0;
  for (const size_t size : {1, 0, 63, 5000, 30'000}) {
    std::vector<decltype(draw())> keys(size);
    for (auto& key : keys) key = draw();
    std::vector<uint32_t> numbers(size);
    index.Number(std::vector<Key>(keys.begin(), keys.end()), next, numbers.data());
    for (size_t i = 0; i < size; ++i) {
      ASSERT_EQ(numbers[i], expected.emplace(keys[i], expected.size()).first->second);
    }
    EXPECT_EQ(next, expected.size());
  }
}

TEST(KeyIndex, NumbersTextsByFirstAppearance) {
  std::mt19937_64 random(1);
  ExpectNumbersAsAMapGives<TextIndex, std::string_view>([&] {
    std::string key(random() % 20, '\0');
    for (char& byte : key) byte = random() % 5 == 0 ? '\xff' : '\0';
    return key;
  });
}

TEST(KeyIndex, NumbersIntegersByFirstAppearance) {
  std::mt19937_64 random(2);
  // The last stride puts keys just past the direct range, which later grows over them.
  for (const uint64_t stride : {uint64_t{1}, uint64_t{1} << 51, ~uint64_t{0}, uint64_t{270}}) {
    ExpectNumbersAsAMapGives<IntegerIndex, int64_t>(
        [&] { return static_cast<int64_t>(random() % 9000 * stride); });
  }
}

}  // namespace
}  // namespace optnoise::internal
