#include <algorithm>
#include <cfenv>
#include <map>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/tests/mechanisms/queries/tables.h"

namespace optnoise {
namespace {

using internal::kInfinity;

Query SumOf(double low, double high) {
  return Must(Query::Create({.epsilon = 1, .sums = {{"x", low, high}}, .row_is_person = true}));
}

Rational ExactSum(const Query& query, const std::vector<double>& values) {
  TestTable table;
  for (const double value : values) table.push_back({"", "", {value}});
  return TrueTotals(query, table)[0].sums[0].sum;
}

TEST(Accumulator, OneValueMovesALargeSumByItsOwnChange) {
  const Query query = SumOf(0x1p52, 0x1p52 + 1);
  std::vector<double> values(1000, 0x1p52);
  const Rational before = ExactSum(query, values);
  values[500] += 1;
  EXPECT_EQ(before, 1000 * ToRational(0x1p52));
  EXPECT_EQ(ExactSum(query, values) - before, 1);
}

TEST(Accumulator, OrderDoesNotMatter) {
  const Query query = SumOf(-0x1p30, 0x1p30);
  std::vector<double> values(8, -0x1p30);
  std::fill(values.begin() + 4, values.end(), 0x1p30);
  do {
    ASSERT_EQ(ExactSum(query, values), 0);
  } while (std::next_permutation(values.begin(), values.end()));
  EXPECT_EQ(ExactSum(query, {0x1p30, 0x1p-30, -0x1p30}), ToRational(0x1p-30));
}

TEST(Accumulator, ClampsAndDoesNotOverflowInAnyRoundingMode) {
  for (const int mode : {FE_UPWARD, FE_DOWNWARD, FE_TONEAREST}) {
    std::fesetround(mode);
    EXPECT_EQ(ExactSum(SumOf(-1, 1e100), std::vector(5000, kInfinity)), 5000 * ToRational(1e100));
    EXPECT_EQ(ExactSum(SumOf(2, 5), {-kInfinity, 1e308, 3, NAN}), 10);
  }
}

TEST(Accumulator, AValueLeftOutChangesTheDenominatorButNotTheCount) {
  const Query query = Must(Query::Create({.epsilon = 1, .count = true, .means = {{"x", 0, 9}}}));
  const auto totals = TrueTotals(query, {{"a", "", {4}}, {"b", "", {NAN}}});
  EXPECT_EQ(totals[0].rows, 2);
  EXPECT_EQ(totals[0].means[0], (InsecureGroupTotals::Column{1, 4}));
}

Query Limited(int64_t groups, int64_t rows) {
  return Must(Query::Create({.epsilon = 1,
                             .sums = {{"x", 0, 1e6}},
                             .grouped = true,
                             .public_groups = NumberedGroups(5),
                             .groups_per_person = groups,
                             .rows_per_group = rows}));
}

TEST(Accumulator, KeepsAllThatTheLimitsAllowAndNoMore) {
  TestTable table;
  for (int i = 0; i < 3000; ++i)
    table.push_back({i % 2 == 0 ? "7" : " 7", Concat('g', i % 5), {1}});
  for (int i = 0; i < 100; ++i) table.push_back({"7", Concat("unlisted", i), {1}});
  for (const int64_t rows : {1, 7, 1000}) {
    const auto totals = TrueTotals(Limited(3, rows), table);
    ASSERT_EQ(totals.size(), 3);
    for (const InsecureGroupTotals& group : totals) {
      EXPECT_EQ(group.people, 1);
      EXPECT_EQ(group.rows, std::min<int64_t>(rows, 600));
    }
  }
}

// Seeded; each tolerance is five standard deviations.
TEST(Accumulator, ChoosesEvenlyAmongGroupsAndAmongRows) {
  TestTable table;
  for (const int group : {0, 0, 0, 0, 0, 0, 1, 2, 3, 4, 4}) {
    for (int person = 0; person < 10'000; ++person) {
      table.push_back({Concat(person), Concat('g', group), {table.size() < 10'000 ? 1.0 : 0.0}});
    }
  }
  const auto totals = TrueTotals(Limited(2, 2), table);
  for (const InsecureGroupTotals& group : totals) EXPECT_NEAR(group.people, 4000, 245);
  // The first of six rows is among the two that are kept a third of the time.
  EXPECT_NEAR(totals[0].sums[0].sum.convert_to<double>(), totals[0].people / 3.0, 150);
}

// The chance of a false alarm is below 5 * 0.8^200.
TEST(Accumulator, EachRunChoosesAfresh) {
  const Query query = Limited(1, 1);
  std::map<std::string, int> kept;
  for (int run = 0; run < 200; ++run) {
    Accumulator accumulator = Must(query.NewAccumulator());
    for (const std::string& group : NumberedGroups(5)) Must(accumulator.Add({"ann", group, {1}}));
    ++kept[Must(Must(accumulator.Finish()).InsecureTotals())[0].group];
  }
  EXPECT_EQ(kept.size(), 5);
}

TEST(Accumulator, RefusesMisuse) {
  Accumulator accumulator = Must(SumOf(0, 1).NewAccumulator());
  EXPECT_TRUE(FailsWith(accumulator.Add({.values = {1, 2}}), "needs 1 values"));
  Must(accumulator.Finish());
  EXPECT_TRUE(FailsWith(accumulator.Add({.values = {1}}), "finished"));
  EXPECT_TRUE(FailsWith(accumulator.Finish(), "finished"));
}

}  // namespace
}  // namespace optnoise
