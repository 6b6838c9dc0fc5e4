// Queries that are given no limits, on synthetic tables. These use secure bits, so each figure is a
// median or a share of many releases, with room enough that a false alarm is below 1e-9.
#include <algorithm>
#include <random>

#include "optnoise/lib/privacy/accountant.h"
#include "optnoise/tests/mechanisms/queries/tables.h"

namespace optnoise {
namespace {

using testing::Contains;
using testing::HasSubstr;

constexpr int kCells = 12;
const Rational kMillionth(1, 1'000'000);

// People of very different sizes, each in `own_cells` neighbouring cells.
struct SkewedTable {
  SkewedTable(int people, int own_cells, double unit = 1) : counts(kCells), sums(kCells) {
    std::mt19937_64 random(people);
    std::lognormal_distribution<double> size(1.5, 0.9);
    for (int person = 0; person < people; ++person) {
      for (int row = 0, end = 1 + static_cast<int>(size(random)); row < end; ++row) {
        const size_t cell = (person + random() % own_cells) % kCells;
        rows.push_back({Concat(person), Concat('g', cell), {unit * static_cast<double>(row % 7)}});
        ++counts[cell];
        sums[cell] += rows.back().values[0];
      }
    }
  }

  TestTable rows;
  std::vector<double> counts;
  std::vector<double> sums;
};

std::vector<ReleasedTable> ReleaseOften(const QuerySpec& spec, const TestTable& rows, int times) {
  const Query query = Must(Query::Create(spec));
  const std::string bytes = Must(Accumulate(query, rows).Serialize());
  std::vector<ReleasedTable> tables(times);
  for (ReleasedTable& table : tables) table = Must(query.Release(Must(query.ReadPartial(bytes))));
  return tables;
}

QuerySpec ByListedCell(QuerySpec spec) {
  spec.grouped = true;
  spec.public_groups = NumberedGroups(kCells);
  return spec;
}

struct Outcome {
  Outcome(const std::vector<ReleasedTable>& tables, const std::vector<double>& truth) {
    std::vector<double> errors;
    for (const ReleasedTable& table : tables) {
      for (size_t cell = 0; cell < truth.size(); ++cell) {
        const Figure& figure = table[cell].figures[0];
        errors.push_back(std::isnan(figure.value) ? 1 : std::abs(figure.value / truth[cell] - 1));
        covered += figure.low <= truth[cell] && truth[cell] <= figure.high ? 1 : 0;
        open += std::isinf(figure.high) ? 1 : 0;
      }
      gaussian += table.limits[0].norm == 2 ? 1.0 / static_cast<double>(tables.size()) : 0;
    }
    std::sort(errors.begin(), errors.end());
    median_error = errors[errors.size() / 2];
    covered /= static_cast<double>(errors.size());
    open /= static_cast<double>(errors.size());
  }

  double median_error = 0;
  double covered = 0;
  double open = 0;
  double gaussian = 0;
};

TEST(AutomaticLimits, FindTheTrueTotalsInAnyUnit) {
  for (const double unit : {1e-60, 1.0, -3e80}) {
    const SkewedTable table(4000, 1, unit);
    const Outcome outcome(
        ReleaseOften(ByListedCell({.epsilon = 1, .sums = {{"x"}}}), table.rows, 100), table.sums);
    EXPECT_LT(outcome.median_error, 0.04) << unit;
    EXPECT_GT(outcome.covered, 0.8) << unit;
    EXPECT_LT(outcome.open, 0.15) << unit;
  }
}

TEST(AutomaticLimits, TakeGaussianNoiseWherePeopleAreInManyCells) {
  for (const int own_cells : {1, 40}) {
    TestTable rows;
    for (int i = 0; i < 1000 * 40; ++i) {
      rows.push_back({Concat(i / 40), Concat('g', (i / 40 + i % own_cells) % 40)});
    }
    QuerySpec spec = ByListedCell({.epsilon = 1, .delta = kMillionth, .count = true});
    spec.public_groups = NumberedGroups(40);
    const Outcome outcome(ReleaseOften(spec, rows, 50), std::vector(40, 1000.0));
    EXPECT_NEAR(outcome.gaussian, own_cells == 1 ? 0 : 1, 0.25);
    EXPECT_LT(outcome.median_error, own_cells == 1 ? 0.1 : 0.03);
  }
}

TEST(AutomaticLimits, ACrowdOfSmallPeopleDoesNotHideTheLargeOnes) {
  TestTable rows;
  std::vector<double> sums(kCells);
  for (int i = 0; i < 5400; ++i) {
    rows.push_back({Concat(i), Concat('g', i % kCells), {i < 4800 ? 1 : 1e4}});
    sums[i % kCells] += rows.back().values[0];
  }
  const Outcome outcome(ReleaseOften(ByListedCell({.epsilon = 1, .sums = {{"x"}}}), rows, 50),
                        sums);
  EXPECT_LT(outcome.median_error, 0.1);
}

TEST(AutomaticLimits, SayWhenThereAreTooFewPeople) {
  const SkewedTable table(10, 3);
  const auto tables = ReleaseOften(
      ByListedCell({.epsilon = 1, .count = true, .sums = {{"x"}}, .means = {{"x", 0, 6}}}),
      table.rows, 40);
  const auto is_honest = [](const ReleasedTable& released) {
    const std::vector<Figure>& figures = released[0].figures;
    return std::isinf(figures[0].high) && std::isnan(figures[1].value) && figures[2].low == 0 &&
           figures[2].high == 6 && testing::Value(released.notes, Contains(HasSubstr("Too few")));
  };
  EXPECT_GE(std::count_if(tables.begin(), tables.end(), is_honest), 32);
}

TEST(AutomaticLimits, AMeanWeighsEveryRow) {
  const SkewedTable table(6000, 2);
  std::vector<double> means(kCells);
  for (int cell = 0; cell < kCells; ++cell) means[cell] = table.sums[cell] / table.counts[cell];
  const Outcome outcome(
      ReleaseOften(ByListedCell({.epsilon = 2, .means = {{"x", 0, 6}}}), table.rows, 100), means);
  EXPECT_LT(outcome.median_error, 0.02);
  EXPECT_GT(outcome.covered, 0.8);
}

TEST(AutomaticLimits, ShowLargeGroupsAndNoGroupOfOnePerson) {
  SkewedTable table(3000, 3);
  for (int i = 0; i < 3000; ++i) table.rows.push_back({"giant", Concat("giant", i), {1}});
  for (int i = 0; i < 4; ++i) table.rows.push_back({"loner", Concat("loner", i), {1}});
  const Rational delta(1, int64_t{1} << 40);
  for (QuerySpec spec : std::vector<QuerySpec>{{.count = true},
                                               {.people = true},
                                               {.sums = {{"x"}}},
                                               {.count = true, .groups_per_person = 3}}) {
    spec.epsilon = 8;
    spec.delta = delta;
    spec.grouped = true;
    int whole = 0;
    for (const ReleasedTable& released : ReleaseOften(spec, table.rows, 20)) {
      for (const ReleasedRow& row : released) ASSERT_LE(row.group.size(), 3);
      whole += released.size() == kCells ? 1 : 0;
    }
    EXPECT_GE(whole, 14);
  }
}

TEST(StatedLimits, ATotalPerPersonScalesWhatIsLeftAfterRowsCancel) {
  TestTable rows;
  for (int person = 0; person < 200; ++person) {
    for (const double value : {9, -9, 4, -4, 1, 1}) rows.push_back({Concat(person), "", {value}});
  }
  QuerySpec spec = {.epsilon = 1, .sums = {{"v"}}, .totals_per_person = {{"v", 2}}};
  EXPECT_EQ(TrueTotals(Must(Query::Create(spec)), rows)[0].sums[0].sum, 400);
  EXPECT_NEAR(Must(Must(Query::Create(spec)).Forecast()).figures[0].standard_deviation, 2.77,
              0.005);
  double squares = 0;
  for (const ReleasedTable& table : ReleaseOften(spec, rows, 4000)) {
    squares += std::pow(table[0].figures[0].value - 400, 2) / 4000;
  }
  EXPECT_NEAR(squares, 2.77 * 2.77, 2);
  spec.totals_per_person[0].limit = 0.5;
  EXPECT_EQ(TrueTotals(Must(Query::Create(spec)), rows)[0].sums[0].sum, 100);
}

TEST(StatedLimits, RowsPerPersonScalesEveryFigureAlike) {
  TestTable rows(6, {"ann", "g0", {4}});
  rows.insert(rows.end(), 2, {"ann", "g1", {8}});
  rows.push_back({"bob", "g1", {2}});
  const QuerySpec spec = ByListedCell({.epsilon = 500,
                                       .count = true,
                                       .sums = {{"x", 0, 8}},
                                       .means = {{"x", 0, 8}},
                                       .rows_per_person = 4});
  const ReleasedTable table = ReleaseOften(spec, rows, 1)[0];
  EXPECT_NEAR(table[0].figures[0].value, 3, 1);
  EXPECT_NEAR(table[1].figures[1].value, 10, 5);
  const auto totals = TrueTotals(Must(Query::Create(spec)), rows);
  EXPECT_EQ(totals[0].sums[0].sum, 12);
  EXPECT_EQ(totals[1].means[0], (InsecureGroupTotals::Column{2, 10}));
}

// A person's ten rows in one group move one draw by ten steps, and are not ten releases. Any
// count that they move with certainty leaks at least as much as Laplace noise.
TEST(Cost, TheHourglassStatesTheRowsOfAGroupAsOneMove) {
  const Query query = Must(
      Query::Create({.epsilon = Rational(1, 10), .means = {{"x", 0, 10}}, .rows_per_group = 10}));
  ASSERT_EQ(query.mechanism(), "hourglass");
  const Accountant accountant = Must(Accountant::Create({query.guarantee()}));
  EXPECT_GT(Must(accountant.Delta(0)).upper, -std::expm1(-0.05) - 1e-4);
}

// The count of giants is not paid for by those who ignore the limit on rows, so their noise is
// settled beforehand and each has exactly its share.
TEST(Cost, AStatedTotalHasNoPartInChoosingTheLimitOnRows) {
  const QuerySpec spec = ByListedCell(
      {.epsilon = 2, .sums = {{"x"}}, .means = {{"x", 0, 6}}, .totals_per_person = {{"x", 1}}});
  EXPECT_NEAR(ReleaseOften(spec, SkewedTable(500, 1).rows, 1)[0][0].figures[0].variance, 2, 1e-6);
}

TEST(Cost, AShareTooSmallForItsNoiseIsRefusedBeforeAnyRow) {
  for (const double share : {1 - 1e-10, 1e-300}) {
    EXPECT_TRUE(FailsWith(Query::Create({.epsilon = 1,
                                         .delta = kMillionth,
                                         .count = true,
                                         .sums = {{"x"}},
                                         .grouped = true,
                                         .selection_share = share,
                                         .totals_per_person = {{"x", 3}}}),
                          "at least"));
  }
}

TEST(Cost, LeavesOutADeltaThatNothingUses) {
  const QuerySpec one_row = {
      .epsilon = 1, .delta = kMillionth, .sums = {{"x"}}, .row_is_person = true};
  EXPECT_EQ(Must(Query::Create(one_row)).cost(), (Budget{1, 0}));
  EXPECT_EQ(
      Must(Query::Create(ByListedCell({.epsilon = 1, .delta = kMillionth, .count = true}))).cost(),
      (Budget{1, kMillionth}));
  const QuerySpec share = {.delta = kMillionth, .count = true, .mu_squared = Rational(1, 50)};
  EXPECT_EQ(Must(Query::Create(share)).cost(), (Budget{0, 0, Rational(1, 50)}));
}

}  // namespace
}  // namespace optnoise
