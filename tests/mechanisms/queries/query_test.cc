#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/tests/mechanisms/queries/tables.h"

namespace optnoise {
namespace {

using internal::kInfinity;

using testing::ElementsAre;

Names GroupsOf(const ReleasedTable& table) {
  Names groups;
  for (const ReleasedRow& row : table) groups.push_back(row.group);
  return groups;
}

TEST(Query, WritesEveryListedGroupOnceAndNoOther) {
  const Query query = WithLimits({.epsilon = 500,
                                  .count = true,
                                  .sums = {{"x", 0, 10}},
                                  .means = {{"y", 0, 8}, {"x", 0, 10}},
                                  .grouped = true,
                                  .public_groups = Names{"b", "empty", "a"}});
  EXPECT_THAT(query.columns(), ElementsAre("x", "y"));
  EXPECT_THAT(query.figure_names(), ElementsAre("count", "sum_x", "mean_y", "mean_x"));
  const ReleasedTable table = Must(query.Release(Accumulate(
      query, {{"1", "a", {1, 2}}, {"2", "a", {50, NAN}}, {"3", "b", {3, 4}}, {"4", "c", {5, 6}}})));
  EXPECT_THAT(GroupsOf(table), ElementsAre("b", "empty", "a"));
  const std::vector<std::vector<double>> expected = {
      {1, 3, 4, 3}, {0, 0, NAN, NAN}, {2, 11, 2, 5.5}};
  for (size_t row = 0; row < 3; ++row) {
    for (size_t i = 0; i < 4; ++i)
      EXPECT_THAT(table[row].figures[i].value,
                  testing::NanSensitiveDoubleNear(expected[row][i], 1e-9));
  }
  EXPECT_EQ(table[1].figures[2].low, 0);  // Nothing is known of an empty group's mean.
  EXPECT_EQ(table[1].figures[2].high, 8);
}

TEST(Query, SelectsByPeopleAndSortsByName) {
  const Query query = WithLimits({.epsilon = 20,
                                  .delta = Rational(1, int64_t{1} << 40),
                                  .count = true,
                                  .grouped = true,
                                  .rows_per_group = 100});
  TestTable table(100, {"loner", "secret"});
  for (const char* group : {"b", "10", "A", "9"}) {
    for (int i = 0; i < 20; ++i) table.push_back({Concat(group, '-', i), group});
  }
  EXPECT_THAT(GroupsOf(Must(query.Release(Accumulate(query, table)))),
              ElementsAre("9", "10", "A", "b"));
}

TEST(Query, ClipsCountsOnlyIfAsked) {
  for (const bool clip : {false, true}) {
    const Query query = WithLimits({.epsilon = 1,
                                    .count = true,
                                    .grouped = true,
                                    .public_groups = NumberedGroups(200),
                                    .clip_counts = clip});
    double least = 0;
    for (const ReleasedRow& row : Must(query.Release(Accumulate(query, {})))) {
      least = std::min(least, row.figures[0].value);
    }
    EXPECT_EQ(least == 0, clip);  // A false alarm has a chance of 0.73^200.
  }
}

TEST(Query, TheExactSumReachesTheSampler) {
  const Query query = WithLimits({.epsilon = 500, .sums = {{"x", 0x1p52, 0x1p52 + 1}}});
  for (const double value : {0x1p52, 0x1p52 + 1}) {
    const ReleasedTable table = Must(query.Release(Accumulate(query, {{"ann", "", {value}}})));
    EXPECT_EQ(table[0].figures[0].value, value);
  }
}

TEST(Query, GivesFiniteFiguresAtTheEndsOfItsRange) {
  for (const Rational& epsilon : {Rational(1, 1'000'000'000), Rational(500)}) {
    for (const double bound : {1e-100, 1e100}) {
      const BoundedColumn x = {"x", -bound, bound};
      const Query query =
          WithLimits({.epsilon = epsilon, .count = true, .sums = {x}, .means = {x}});
      const ReleasedTable table = Must(query.Release(Accumulate(query, {{"ann", "", {1}}})));
      EXPECT_TRUE(std::isfinite(table[0].figures[0].value + table[0].figures[1].value));
      for (const Figure& figure : table[0].figures) {
        EXPECT_TRUE(std::isfinite(figure.high - figure.low));
        EXPECT_FALSE(figure.value < figure.low || figure.value > figure.high);
      }
    }
  }
}

TEST(Query, NamesWhatIsWrongWithItsParameters) {
  const std::vector<std::pair<QuerySpec, std::string>> cases = {
      {{.count = true}, "epsilon"},
      {{.epsilon = 501, .count = true}, "epsilon"},
      {{.epsilon = 1, .delta = 1, .count = true}, "delta"},
      {{.epsilon = 1}, "ask for"},
      {{.epsilon = 1, .sums = {{"x", 2, 1}}}, "lower bound of x"},
      {{.epsilon = 1, .means = {{"x", NAN, 1}}}, "lower bound of x"},
      {{.epsilon = 1, .sums = {{"x", 0, kInfinity}}}, "larger bound of x"},
      {{.epsilon = 1, .sums = {{"x", 0, 1}, {"x", 0, 2}}}, "twice"},
      {{.epsilon = 1, .sums = std::vector<BoundedColumn>(65)}, "at most 64"},
      {{.epsilon = 1, .count = true, .grouped = true}, "public list"},
      {{.epsilon = 1, .count = true, .grouped = true, .public_groups = Names{}}, "empty"},
      {{.epsilon = 1, .count = true, .public_groups = Names{"a"}}, "grouped"},
      {{.epsilon = 1, .count = true, .rows_per_group = 0}, "rows per group"},
      {{.epsilon = 1, .count = true, .rows_per_group = 3, .rows_per_person = 2}, "contradict"},
      {{.epsilon = 1, .count = true, .groups_per_person = 3, .rows_per_person = 2}, "contradict"},
      {{.epsilon = 1, .count = true, .row_is_person = true, .rows_per_person = 2}, "each row"},
      {{.epsilon = 1, .count = true, .totals_per_person = {{"x", 2}}}, "no sum of x"},
      {{.epsilon = 1, .sums = {{"x"}}, .totals_per_person = {{"x", 0}}}, "total per person"},
      {{.epsilon = 1, .sums = {{"x"}}, .totals_per_person = {{"x", 1}, {"x", 2}}}, "twice"},
      {{.epsilon = 1, .quantiles = {{1, {"x"}}}}, "quantile"},
      {{.epsilon = 1, .count = true, .selection_share = 1}, "selection share"}};
  for (const auto& [spec, words] : cases) EXPECT_TRUE(FailsWith(Query::Create(spec), words));
}

}  // namespace
}  // namespace optnoise
