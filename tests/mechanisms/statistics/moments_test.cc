#include <algorithm>
#include <cmath>

#include "optnoise/tests/mechanisms/statistics/columns.h"

namespace optnoise {
namespace {

double MeanSquaredError(const ReleasedTable& table, size_t figure, double truth) {
  double sum = 0;
  for (const ReleasedRow& row : table) sum += std::pow(row.figures[figure].value - truth, 2);
  return sum / static_cast<double>(table.size());
}

// Of 4,000 draws, a mean square has a relative standard error below 3.6%.
TEST(Variance, SharesOneMeasurementWithTheCountSumAndMean) {
  const BoundedColumn x = {"x", 0, 1};
  ColumnValues values = Evenly(50, [](double u) { return u; });
  const double variance = (1 - 1 / 2500.0) / 12;
  values.push_back(std::nan(""));
  const ReleasedTable table = ReleaseColumn(
      {.epsilon = 1, .count = true, .sums = {x}, .means = {x}, .variances = {x}, .stddevs = {x}},
      {values}, 4000);
  EXPECT_NEAR(MeanSquaredError(table, 0, 51), 8.08, 1.5);
  EXPECT_NEAR(MeanSquaredError(table, 1, 25), 2.5, 0.55);
  EXPECT_NEAR(MeanSquaredError(table, 2, 0.5) * 2500, 1, 0.22);
  EXPECT_NEAR(MeanSquaredError(table, 3, variance) * 2500, 1.0 / 3, 0.07);
  const std::vector<double> truths = {51, 25, 0.5, variance, std::sqrt(variance)};
  for (size_t i = 0; i < truths.size(); ++i)
    EXPECT_GT(ShareCovering(table, i, truths[i]), 0.925) << i;
}

TEST(Variance, IsSoundInTinyGroups) {
  const BoundedColumn x = {"x", -10, 30};
  const QuerySpec spec = {.epsilon = 1, .variances = {x}, .stddevs = {x}};
  for (const auto& [values, variance] : std::vector<std::pair<ColumnValues, double>>{
           {{}, 0}, {{7}, 0}, {ColumnValues(12, 30), 0}, {{-10, 30, -HUGE_VAL, 99}, 400}}) {
    const ReleasedTable table = ReleaseColumn(spec, {values}, 500);
    EXPECT_GT(ShareCovering(table, 0, variance), 0.88);
    for (const ReleasedRow& row : table) {
      EXPECT_TRUE(row.figures[0].value >= 0 && row.figures[0].value <= 400);
      EXPECT_DOUBLE_EQ(row.figures[1].value, std::sqrt(row.figures[0].value));
    }
  }
}

QuerySpec MomentsWithNoBounds() { return {.epsilon = 4, .means = {{"x"}}, .stddevs = {{"x"}}}; }

// The outer knots make rare errors large, so these look at the middle one of several releases.
std::vector<ReleasedTable> SeveralReleases(const std::vector<ColumnValues>& groups) {
  std::vector<ReleasedTable> tables(7);
  for (ReleasedTable& table : tables) table = ReleaseColumn(MomentsWithNoBounds(), groups);
  return tables;
}
template <class Test>
bool MostPass(const std::vector<ReleasedTable>& tables, const Test& test) {
  return std::ranges::count_if(tables, test) > 3;
}

TEST(MomentsWithoutBounds, FindValuesAnywhereAndIgnoreOutliers) {
  for (const double centre : {-1e6, 0.0, 2005.0, 1.7e9}) {
    ColumnValues values = Evenly(2000, [&](double u) { return centre + 30 * (u - 0.5); });
    values.insert(values.end(), {HUGE_VAL, -1e300, std::nan("")});
    EXPECT_TRUE(MostPass(SeveralReleases({values}), [&](const ReleasedTable& table) {
      return std::abs(table[0].figures[0].value - centre) < 0.2 &&
             std::abs(table[0].figures[1].value - 30 / std::sqrt(12)) < 0.5 &&
             table.bounds.size() == 1 && table.bounds[0].high - table.bounds[0].low < 200;
    })) << centre;
  }
}

// Unix times in microseconds, where the grid's step is 512.
TEST(MomentsWithoutBounds, AllowForTheGridFarFromZero) {
  const ColumnValues values = Evenly(4000, [](double u) { return 1.7e15 + 200 + 200 * u; });
  const double deviation = 200 / std::sqrt(12);
  EXPECT_TRUE(MostPass(SeveralReleases({values}), [&](const ReleasedTable& table) {
    return ShareCovering(table, 0, 1.7e15 + 300) == 1 && ShareCovering(table, 1, deviation) == 1 &&
           table[0].figures[0].high - table[0].figures[0].low < 2000;
  }));
}

TEST(MomentsWithoutBounds, FollowAGroupThatLiesApart) {
  const ColumnValues bulk = Evenly(3000, [](double u) { return -std::log(u); });
  EXPECT_TRUE(
      MostPass(SeveralReleases({bulk, ColumnValues(100, 40), {}}), [](const ReleasedTable& table) {
        return std::abs(table[0].figures[0].value - 1) < 0.1 &&
               std::abs(table[1].figures[0].value - 40) < 4 &&
               table[2].figures[0].high == HUGE_VAL && table[2].figures[1].value >= 0;
      }));
}

TEST(MomentsWithoutBounds, TakeOneValueRepeated) {
  EXPECT_TRUE(MostPass(SeveralReleases({ColumnValues(1000, 5)}), [](const ReleasedTable& table) {
    return std::abs(table[0].figures[0].value - 5) < 0.05 && table[0].figures[1].value < 0.5;
  }));
}

TEST(MomentsWithoutBounds, SaySoWhenTheyCannotTell) {
  const ReleasedTable tiny = ReleaseColumn(MomentsWithNoBounds(), {{3, 4}});
  EXPECT_TRUE(std::isnan(tiny[0].figures[0].value));
  EXPECT_EQ(tiny[0].figures[0].low, -HUGE_VAL);
  EXPECT_THAT(tiny.notes, testing::Contains(testing::HasSubstr("too few people")));

  ColumnValues values = Evenly(2000, [](double u) { return u; });
  values.insert(values.end(), 100, 1e30);
  const ReleasedTable far = ReleaseColumn(MomentsWithNoBounds(), {values});
  EXPECT_EQ(far[0].figures[0].high, HUGE_VAL);
  EXPECT_THAT(far.notes, testing::Contains(testing::HasSubstr("far beyond")));
}

}  // namespace
}  // namespace optnoise
