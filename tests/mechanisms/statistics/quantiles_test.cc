#include <algorithm>
#include <cmath>
#include <string_view>

#include "optnoise/tests/mechanisms/statistics/columns.h"

namespace optnoise {
namespace {

QuerySpec QuantilesOf(const std::vector<double>& ranks, double low = 0, double high = 0) {
  QuerySpec spec = {.epsilon = 1};
  for (const double rank : ranks) spec.quantiles.push_back({rank, {"x", low, high}});
  return spec;
}

TEST(Quantiles, HaveLittleErrorInRankAndNeverCross) {
  const ColumnValues values = Evenly(200, [](double u) { return std::log(u / (1 - u)) / 2; });
  for (const auto& [count, most] : {std::pair{1, 1.4}, {3, 2.7}, {9, 6.2}}) {
    std::vector<double> ranks;
    for (int i = 1; i <= count; ++i) ranks.push_back(i / (count + 1.0));
    QuerySpec spec = QuantilesOf(ranks, -5, 5);
    spec.intervals = false;
    double error = 0;
    for (const ReleasedRow& row : ReleaseColumn(spec, {values}, 1000)) {
      EXPECT_TRUE(std::ranges::is_sorted(row.figures, {}, &Figure::value));
      for (int i = 0; i < count; ++i) {
        const auto below = std::ranges::lower_bound(values, row.figures[i].value) - values.begin();
        error += std::abs(static_cast<double>(below) - 200 * ranks[i]) / (1000 * count);
      }
    }
    EXPECT_LT(error, most) << count;
  }
}

TEST(Quantiles, GiveTiedValuesAndRankRightBesideThem) {
  // From the rank 0.3 to 0.8 all are 19.99, and the others are whole tenths of the rank.
  const ColumnValues values = Evenly(20'000, [](double u) {
    return u < 0.3 ? std::floor(u * 10) : u < 0.8 ? 19.99 : 2000 + std::floor(u * 10);
  });
  for (const double high : {0.0, 1e6}) {
    const ReleasedTable table =
        ReleaseColumn(QuantilesOf({0.15, 0.25, 0.45, 0.75, 0.85}, 0, high), {values});
    std::vector<double> drawn;
    for (const Figure& figure : table[0].figures) drawn.push_back(figure.value);
    EXPECT_THAT(drawn, testing::ElementsAre(1, 2, 19.99, 19.99, 2008));
  }
}

// Enough distinct values to be listed by cell, and the cells are not in the order of the output.
TEST(Quantiles, OfManyDistinctValuesStayWithTheirGroups) {
  QuerySpec spec = QuantilesOf({0.5}, 0, 10);
  spec.delta = 1e-12;
  spec.row_is_person = true;
  spec.grouped = true;
  const Query query = Must(Query::Create(spec));
  Accumulator accumulator = Must(query.NewAccumulator());
  const auto add = [&](std::string_view group, double value) {
    Must(accumulator.Add({.group = group, .values = {&value, 1}}));
  };
  add("hidden", 9);
  for (const double u : Evenly(30'000, [](double place) { return place; })) {
    add("b", 2 - u);
    add("a", 3 + u);
  }
  const ReleasedTable table = Must(query.Release(Must(accumulator.Finish())));
  ASSERT_EQ(table.size(), 2U);
  EXPECT_NEAR(table[0].figures[0].value, 3.5, 0.02);
  EXPECT_NEAR(table[1].figures[0].value, 1.5, 0.02);
}

TEST(Quantiles, NeedNoBounds) {
  for (const double centre : {-1e6, 0.0, 2005.0, 1.7e9}) {
    ColumnValues values = Evenly(3000, [&](double u) { return centre + u - 0.5; });
    values.insert(values.end(), {HUGE_VAL, -HUGE_VAL, 1e300, -1e300, std::nan("")});
    const ReleasedTable table =
        ReleaseColumn(QuantilesOf({0.5}), {values, ColumnValues(400, centre + 50)});
    EXPECT_NEAR(table[0].figures[0].value, centre, 0.03);
    EXPECT_EQ(table[1].figures[0].value, centre + 50);
    EXPECT_EQ(table.bounds.size(), 1U);
  }
}

TEST(Quantiles, IntervalsHoldInGroupsOfEverySize) {
  for (const int rows : {1, 21, 201}) {
    const ColumnValues values = Evenly(rows, [](double u) { return 100 * u * u * u; });
    for (const std::vector<double>& ranks : {std::vector{0.5}, {0.1, 0.5, 0.9}}) {
      const ReleasedTable table = ReleaseColumn(QuantilesOf(ranks, 0, 100), {values}, 300);
      for (size_t i = 0; i < ranks.size(); ++i) {
        EXPECT_GT(ShareCovering(table, i, values[std::lround(ranks[i] * (rows - 1))]), 0.9) << rows;
      }
    }
  }
  const ColumnValues many = Evenly(5000, [](double u) { return u; });
  const ReleasedTable large = ReleaseColumn(QuantilesOf({0.25, 0.5, 0.75}), {many});
  for (const Figure& figure : large[0].figures) {
    EXPECT_LT(figure.high - figure.low, 0.2);
  }
}

TEST(Quantiles, StayWithinTheirBoundsInAnEmptyGroup) {
  for (const ReleasedRow& row :
       ReleaseColumn(QuantilesOf({0.3, 0.6}, -0.1, 1.0 / 3), {{}, {9}}, 50)) {
    for (const Figure& figure : row.figures) {
      EXPECT_TRUE(std::ranges::is_sorted(
          std::vector{-0.1, figure.low, figure.value, figure.high, 1.0 / 3}));
    }
  }
}

TEST(Quantiles, RefuseARankOutsideZeroToOne) {
  for (const double rank : {0.0, 1.0, -0.5, 50.0, std::nan("")}) {
    EXPECT_TRUE(FailsWith(Query::Create(QuantilesOf({rank})), "quantile"));
  }
}

}  // namespace
}  // namespace optnoise
