#include "optnoise/tests/mechanisms/queries/tables.h"

namespace optnoise {
namespace {

TEST(Keys, AMissingPersonIsRefused) {
  const Query query = Must(Query::Create({.epsilon = 1, .count = true}));
  for (const char* missing : {"", "  ", "\u00a0", "NULL", " NA", "nan"}) {
    EXPECT_TRUE(FailsWith(query.PersonKey(missing), "missing")) << missing;
    EXPECT_TRUE(FailsWith(Must(query.NewAccumulator()).Add({.person = missing}), "missing"));
  }
  EXPECT_EQ(Must(query.PersonKey("Nan")), "nan");
}

TEST(Keys, ExactKeysKeepEveryByte) {
  const Query query =
      Must(Query::Create({.epsilon = 1, .count = true, .person_keys = PersonKeys::kExact}));
  EXPECT_EQ(TrueTotals(query, {{"aB", ""}, {"ab", ""}, {"07", ""}, {"7", ""}})[0].people, 4);
  EXPECT_TRUE(FailsWith(query.PersonKey(" "), "missing"));
}

TEST(Keys, ASecondSpellingIsRefusedUnlessMerged) {
  const Query checked = Must(Query::Create({.epsilon = 1, .count = true}));
  const Query merged =
      Must(Query::Create({.epsilon = 1, .count = true, .person_keys = PersonKeys::kMerged}));
  for (const Names& pair : {Names{"aB", "Ab"}, Names{"ab", "AB"}, Names{"AB", "ab"},
                            Names{"1.1", "1.10"}, Names{"7", "007"}, Names{"a b", "a  b"}}) {
    EXPECT_EQ(TrueTotals(merged, {{pair[0], ""}, {pair[1], ""}})[0].people, 1);
    EXPECT_EQ(TrueTotals(checked, {{pair[0], ""}, {Concat(' ', pair[0], '\t'), ""}})[0].people, 1);
    for (const int others : {0, 5, 100}) {
      Accumulator rows = Must(checked.NewAccumulator());
      for (const int turn : {0, 1}) {
        rows.Add({.person = pair[turn], .number = 7 + turn}).IgnoreError();
        for (const std::string& other : NumberedGroups(others))
          rows.Add({.person = other}).IgnoreError();
      }
      EXPECT_TRUE(FailsWith(rows.Finish(), "person_keys exact")) << pair[1];
      EXPECT_EQ(rows.refused_row(), 8);
      EXPECT_FALSE(rows.Finish().ok());
    }
  }
}

TEST(Keys, TwoEncodingsOfAnAccentAreOneSpelling) {
  const std::string joined = "Jos\u00e9";
  const std::string apart = "Jose\u0301";
  QuerySpec spec = {.epsilon = 1, .delta = Rational(1, 1000), .count = true, .grouped = true};
  const auto totals =
      TrueTotals(Must(Query::Create(spec)), {{apart, apart}, {joined, joined}, {"bob", apart}});
  ASSERT_EQ(totals.size(), 1);
  EXPECT_EQ(totals[0].group, joined);
  EXPECT_EQ(totals[0].people, 2);
  spec.public_groups = Names{apart, joined};
  EXPECT_TRUE(FailsWith(Query::Create(spec), "repeat"));
  spec.public_groups = Names{apart};
  EXPECT_EQ(Must(Query::Create(spec)).GroupKey(joined), apart);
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
