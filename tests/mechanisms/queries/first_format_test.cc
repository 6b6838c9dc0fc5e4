// Partial results that release 0.1.0 wrote, of these synthetic rows:
//
//   person  group   x     y
//   ann     Zürich  1.5   2
//   bob     10            4
//   cy      Zürich  -7    8
//   di      9       3     0.25
#include <boost/algorithm/hex.hpp>

#include "optnoise/tests/mechanisms/queries/tables.h"

namespace optnoise {
namespace {

using StoredGroups = std::vector<InsecureGroupTotals>;

TEST(FirstFormat, SelectedGroupsOpenUnderTheLimitsOfTheirTime) {
  const std::string bytes = boost::algorithm::unhex<std::string>(
      "6f70746e6f697365010000000000000019b2ca2a9ba7658b65d9e0fe3c467b680880af97098615caf2762a53"
      "df3b852c01000000000000008cf461ec3fd0ce8ae13cd1324c48bcf203000000000000000200000000000000"
      "3130010000000000000001000000000000000000000000000000000000000000000000000000000000000100"
      "0000000000000000000000000020000000000000000000000000000000000000000000000000000000000000"
      "0000010000000000000039010000000000000001000000000000000100000000000000000000000000001800"
      "0000000000000001000000000000000000000000000002000000000000000001000000000000000000000000"
      "00000c000000000000000007000000000000005ac3bc72696368020000000000000002000000000000000200"
      "00000000000000000000000000ecffffffffffffffff02000000000000000000000000000038000000000000"
      "0000020000000000000000000000000000eaffffffffffffffff3957eb9cd6501bb3e10a9a6b9018a8ba8d73"
      "c020417d30b1aa61edbd347d0c24");
  const Query query = Must(Query::Create({.epsilon = 400,
                                          .delta = Rational(1, 2),
                                          .count = true,
                                          .sums = {{"x", -4, 4}, {"y", 0, 5}},
                                          .means = {{"x", -10, 10}, {"y", 0, 5}},
                                          .grouped = true}));
  const Rational quarter(1, 4);
  const StoredGroups expected = {
      {"10", 1, 1, {{0, 0}, {1, 4}}, {{0, 0}, {1, 4}}},
      {"9", 1, 1, {{1, 3}, {1, quarter}}, {{1, 3}, {1, quarter}}},
      {"Zürich", 2, 2, {{2, Rational(-5, 2)}, {2, 7}}, {{2, Rational(-11, 2)}, {2, 7}}}};
  EXPECT_EQ(Must(Must(query.ReadPartial(bytes)).InsecureTotals()), expected);
  const ReleasedTable table = Must(query.Release(Must(query.ReadPartial(bytes))));
  ASSERT_EQ(table.back().group, "Zürich");
  EXPECT_EQ(table.back().figures[0].value, 2);
  EXPECT_NEAR(table.back().figures[2].value, 7, 0.01);
}

TEST(FirstFormat, AWholeTableOfOneRowAPersonOpens) {
  const std::string bytes = boost::algorithm::unhex<std::string>(
      "6f70746e6f69736501000000000000004dc6dc41ceb78e010f607ce8614cf91e14e5748a35f4123c1e3eac8c"
      "cda465290100000000000000d0915ed11cd72cb87738addb5220cffa01000000000000000000000000000000"
      "0400000000000000040000000000000004000000000000000000000000000039000000000000000055aa9b02"
      "85697349eeec8bdb871688c51338eb0e77905c989ecc2363711a347d");
  QuerySpec spec = {.epsilon = 1, .means = {{"y", 0, 8}}, .row_is_person = true};
  const StoredGroups expected = {{"", 4, 4, {}, {{4, Rational(57, 4)}}}};
  EXPECT_EQ(Must(Must(Must(Query::Create(spec)).ReadPartial(bytes)).InsecureTotals()), expected);
  spec.people = true;
  EXPECT_TRUE(FailsWith(Must(Query::Create(spec)).ReadPartial(bytes), "other parameters"));
}

}  // namespace
}  // namespace optnoise
