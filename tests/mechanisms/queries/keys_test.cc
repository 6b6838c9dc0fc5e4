#include "optnoise/mechanisms/queries/keys.h"

#include <set>

#include "optnoise/tests/mechanisms/queries/tables.h"

namespace optnoise {
namespace {

TEST(Keys, SpellingsOfOnePersonAgreeAndOthersDiffer) {
  const std::vector<Names> people = {
      {"7", "007", "7.0", "+7", " 7 ", "7.", "0.7e1", "70E-1"},
      {"100000", "1e+05", "1.0E5"},
      {"0", "-0", "0.00"},
      {"-7", "-07.0"},
      {"1.5", "1.50", "15e-1"},
      {"9007199254740993", "9007199254740993.0"},
      {"9007199254740992"},
      {"12e345"},
      {"120e344"},
      {"Ann Lee", "ann lee", " ANN\t LEE\r", "Ann\u00a0Lee", "\ufeffAnn Lee\u200b"},
      {"annlee"},
      {"JOSÉ", "josé"},
      {"ΝΊΚΟΣ", "Νίκος"},
      {"jos\xe9", "JOS\xe9"},
      {"jos\xe8"}};
  std::set<std::string> keys;
  for (const Names& spellings : people) {
    const std::string key = CanonicalKey(spellings[0]);
    EXPECT_TRUE(keys.insert(key).second) << key;
    EXPECT_EQ(CanonicalKey(key), key);
    for (const std::string& spelling : spellings) EXPECT_EQ(CanonicalKey(spelling), key);
  }
}

TEST(Keys, AMissingPersonIsRefused) {
  const Query query = Must(Query::Create({.epsilon = 1, .count = true}));
  for (const char* missing : {"", "  ", "\u00a0", "NULL", " NA", "nan"}) {
    EXPECT_TRUE(FailsWith(query.PersonKey(missing), "missing")) << missing;
    EXPECT_TRUE(FailsWith(Must(query.NewAccumulator()).Add({.person = missing}), "missing"));
  }
  EXPECT_EQ(Must(query.PersonKey("Nan")), "nan");
}

TEST(Keys, ExactKeysKeepEveryByte) {
  const Query query = Must(Query::Create({.epsilon = 1, .count = true, .exact_keys = true}));
  EXPECT_EQ(TrueTotals(query, {{"aB", ""}, {"ab", ""}, {"07", ""}, {"7", ""}})[0].people, 4);
  EXPECT_TRUE(FailsWith(query.PersonKey(" "), "missing"));
}

TEST(Keys, AListMatchesLooselyUnlessThatIsAmbiguous) {
  const Query query =
      Must(Query::Create({.epsilon = 1,
                          .count = true,
                          .grouped = true,
                          .public_groups = Names{"Texas", "02134", "1.1", "1.10"}}));
  EXPECT_EQ(query.GroupKey(" TEXAS"), "Texas");
  EXPECT_EQ(query.GroupKey("2134.0"), "02134");
  EXPECT_EQ(query.GroupKey("1.10"), "1.10");
  EXPECT_EQ(query.GroupKey("1.100"), std::nullopt);
  EXPECT_EQ(query.GroupKey("Ohio"), std::nullopt);
}

}  // namespace
}  // namespace optnoise
