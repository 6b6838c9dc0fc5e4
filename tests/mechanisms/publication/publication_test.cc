#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <string>

#include "optnoise/lib/privacy/accountant.h"
#include "optnoise/tests/mechanisms/publication/plans.h"

namespace optnoise {
namespace {

constexpr std::string_view kVisitTables = R"(
  columns.clinic.values = ["b", "a"]
  columns.month.values = [1, 2, 3, 4, 5]
  columns.year.values = [2030]
  columns.minutes.bounds = [0, 10]
  tables = [
    {name = "both", group_by = ["clinic", "month"], count = true, sum = ["minutes"]},
    {name = "turned", group_by = ["month", "year", "clinic"], count = true, sum = ["minutes"]},
    {name = "so_far", group_by = ["month"], running = "month", count = true, sum = ["minutes"]},
    {name = "all", count = true, sum = ["minutes"], weight = 3}])";

// Person p has the rows i with i % people == p.
std::string Visits(int rows, int people, int part = 0, int parts = 1) {
  std::string csv = "who,clinic,month,year,minutes\n";
  for (int i = 0; i < rows; ++i) {
    if (i % people % parts != part) continue;
    csv +=
        Concat(i % people, ',', i % 3 == 0 ? 'a' : 'b', ',', 1 + i % 7 % 5, ",2030,", i % 11, '\n');
  }
  return csv;
}

// The count and the sum of the rows of Visits that a published row stands for.
std::pair<double, double> TrueFigures(int rows, const PublishedTable& table,
                                      const ReleasedRow& row) {
  std::map<std::string, std::string> group;
  for (size_t i = 0; i < row.groups.size(); ++i) group[table.group_columns[i]] = row.groups[i];
  std::pair<double, double> figures;
  for (int i = 0; i < rows; ++i) {
    if (group.contains("clinic") && (group["clinic"] == "a") != (i % 3 == 0)) continue;
    const int gap = group.contains("month") ? std::stoi(group["month"]) - (1 + i % 7 % 5) : 0;
    if (gap < 0 || (gap > 0 && table.name != "so_far")) continue;
    figures.first += 1;
    figures.second += i % 11;
  }
  return figures;
}

void ExpectTrueFigures(const PublishedTables& published, int rows, double tolerance) {
  for (const PublishedTable& table : published.tables) {
    ASSERT_EQ(table.figure_names, (std::vector<std::string>{"count", "sum_minutes"}));
    for (const ReleasedRow& row : table.rows) {
      const auto [count, sum] = TrueFigures(rows, table, row);
      EXPECT_NEAR(row.figures[0].value, count, tolerance * count) << table.name;
      EXPECT_NEAR(row.figures[1].value, sum, tolerance * sum) << table.name;
    }
  }
}

const std::vector<std::string> kPeopleAndLimits = {"row_is_person = true", "person = 'who'",
                                                   "person = 'who'\nrows_per_person = 4"};

TEST(Publication, WithLittleNoiseEachFigureIsTheTrueOne) {
  for (const std::string& people : kPeopleAndLimits) {
    for (const char* budget : {"epsilon = 500\n", "mu_squared = 1e5\n"}) {
      SCOPED_TRACE(budget + people);
      const PublishedTables published =
          Published(Must(Planned(Concat(budget, people, kVisitTables))), Visits(600, 200));
      EXPECT_EQ(published.tables[1].rows[1].groups, (std::vector<std::string>{"1", "2030", "a"}));
      ExpectTrueFigures(published, 600, 0.02);
    }
  }
}

TEST(Publication, TablesAgreeWhereverTheyOverlap) {
  for (const std::string& people : kPeopleAndLimits) {
    for (const char* budget : {"epsilon = 1\n", "epsilon = 0.5\ndelta = 1e-3\n"}) {
      const auto tables =
          Published(Must(Planned(Concat(budget, people, kVisitTables))), Visits(3000, 1000)).tables;
      for (size_t figure = 0; figure < 2; ++figure) {
        const auto at = [&](size_t table, size_t row) {
          return tables[table].rows[row].figures[figure].value;
        };
        double so_far = 0;
        for (size_t month = 0; month < 5; ++month) {
          for (size_t clinic = 0; clinic < 2; ++clinic) {
            EXPECT_NEAR(at(0, 5 * clinic + month), at(1, 2 * month + clinic), 1e-7);
            so_far += at(0, 5 * clinic + month);
          }
          EXPECT_NEAR(at(2, month), so_far, 1e-7);
        }
        EXPECT_NEAR(at(3, 0), so_far, 1e-7);
      }
    }
  }
}

// The bounds are over seven standard errors away.
TEST(Publication, DrawsConfirmTheForecast) {
  constexpr int kDraws = 2000;
  for (const char* budget : {"epsilon = 1\n", "mu_squared = 0.1\n"}) {
    const Publication publication =
        Must(Planned(Concat(budget, "row_is_person = true", kVisitTables)));
    const std::string totals = Must(TotalsOf(publication, Visits(30, 30)).Serialize());
    const PublicationForecast forecast = Must(publication.Forecast());
    const PublishedTable shape = Published(publication, Visits(0, 1)).tables[2];
    std::vector<std::pair<double, double>> truths;
    for (const ReleasedRow& row : shape.rows) truths.push_back(TrueFigures(30, shape, row));
    std::vector<double> squares(2);
    std::vector<double> covered(2);
    for (int draw = 0; draw < kDraws; ++draw) {
      const auto rows =
          Must(publication.Release(Must(publication.ReadPartial(totals)))).tables[2].rows;
      for (size_t i = 0; i < 2 * rows.size(); ++i) {
        const Figure& figure = rows[i / 2].figures[i % 2];
        const double truth = i % 2 == 0 ? truths[i / 2].first : truths[i / 2].second;
        squares[i % 2] += std::pow(figure.value - truth, 2) / (5 * kDraws);
        covered[i % 2] += figure.low <= truth && truth <= figure.high ? 1.0 / (5 * kDraws) : 0;
      }
    }
    for (size_t figure = 0; figure < 2; ++figure) {
      const double stated = std::pow(forecast.tables[2].figures[figure].standard_deviation, 2);
      EXPECT_NEAR(squares[figure] / stated, 1, 0.3);
      EXPECT_GT(covered[figure], 0.915);
    }
  }
}

TEST(Publication, AllPartsTogetherKeepTheBudget) {
  const std::string others = R"(
    columns.clinic = {}
    columns.month.values = [1, 2, 3, 4, 5]
    tables = [{name = "a", group_by = "month", count = true, people = true, median = "minutes", sum = "minutes"},
              {name = "b", group_by = "clinic", count = true, mean = "minutes"},
              {name = "c", stddev = "minutes"}])";
  for (const std::string& people : kPeopleAndLimits) {
    for (const std::string& tables : {std::string(kVisitTables), others}) {
      const Publication publication =
          Must(Planned(Concat("epsilon = 2\ndelta = 1e-5\n", people, tables)));
      const Budget cost = publication.cost();
      EXPECT_EQ(cost.epsilon, 2);
      EXPECT_LE(cost.delta, Rational(1, 100'000));
      const Accountant accountant = Must(Accountant::Create({publication.guarantee()}));
      EXPECT_LE(Must(accountant.Delta(2 + 1e-9)).lower, cost.DeltaDown() * (1 + 1e-9));
    }
  }
}

TEST(Publication, HasEveryStatisticAndUnknownGroups) {
  const PublishedTables published = Published(Must(Planned(R"(
    epsilon = 500
    delta = 1e-6
    person = "who"
    columns = {clinic = {}, month.values = [2, 1], minutes.bounds = [0, 10]}
    tables = [{name = "a", group_by = ["clinic", "month"], count = true},
              {name = "b", group_by = ["month", "clinic"], people = true, count = true},
              {name = "c", stddev = "minutes", quantile = "0.7:minutes", count = true, people = true, mean = "minutes"},
              {name = "d", median = "minutes", variance = "minutes"}])")),
                                              Visits(2310, 1155));
  const auto& tables = published.tables;
  ASSERT_EQ(tables[0].rows.size(), 4);
  EXPECT_EQ(tables[0].rows[1].groups, (std::vector<std::string>{"a", "1"}));
  EXPECT_EQ(tables[1].rows[2].groups, (std::vector<std::string>{"1", "a"}));
  EXPECT_EQ(tables[0].rows[1].figures[0].value, tables[1].rows[2].figures[1].value);
  EXPECT_EQ(tables[2].figure_names, (std::vector<std::string>{"people", "count", "mean_minutes",
                                                              "p70_minutes", "stddev_minutes"}));
  const std::vector<double> expected = {660, 1320, 5, 7, std::sqrt(10)};
  for (size_t i = 0; i < expected.size(); ++i) {
    EXPECT_NEAR(tables[2].rows[0].figures[i].value, expected[i], 0.1 * expected[i]);
  }
  EXPECT_EQ(tables[3].figure_names,
            (std::vector<std::string>{"median_minutes", "variance_minutes"}));
  EXPECT_NEAR(tables[3].rows[0].figures[1].value, 10, 1);
}

TEST(Publication, TotalsOfDifferentPeopleMerge) {
  for (const std::string& people : kPeopleAndLimits) {
    const Publication publication = Must(Planned(Concat("epsilon = 500\n", people, kVisitTables)));
    const Publication elsewhere = Must(Planned(publication.plan().ToToml()));
    const std::string bytes = Must(TotalsOf(elsewhere, Visits(600, 200, 1, 2)).Serialize());
    PublicationTotals totals = TotalsOf(publication, Visits(600, 200, 0, 2));
    Must(totals.Merge(Must(publication.ReadPartial(bytes))));
    EXPECT_TRUE(FailsWith(totals.Merge(Must(publication.ReadPartial(bytes))), "already"));
    EXPECT_EQ(Must(totals.Report()).used, 600);
    ExpectTrueFigures(Must(publication.Release(std::move(totals))), 600, 0.02);

    EXPECT_TRUE(FailsWith(publication.ReadPartial(bytes.substr(0, bytes.size() - 1)), "damaged"));
    const Publication other = Must(Planned(Concat("epsilon = 2\n", people, kVisitTables)));
    EXPECT_TRUE(FailsWith(other.ReadPartial(bytes), "another plan"));
    EXPECT_TRUE(FailsWith(other.Release(Must(publication.ReadPartial(bytes))), "another plan"));
  }
}

// Over two groups, 200 people have one row of 3, and 200 have ten rows of 1 that count as two.
TEST(Publication, ALimitOnRowsScalesSumsAsItDoesCounts) {
  std::string csv = "who,g,x\n";
  for (int person = 0; person < 200; ++person) {
    csv += Concat("one", person, ',', person % 2, ",3\n");
    for (int row = 0; row < 10; ++row) csv += Concat("ten", person, ',', row % 2, ",1\n");
  }
  for (const char* groups : {"columns.g.values = [0, 1]\n", "columns.g = {}\n"}) {
    for (const char* limit :
         {"", "columns.x.bounds = [0, 100]", "columns.x.total_per_person = 5"}) {
      SCOPED_TRACE(Concat(groups, limit));
      const Publication publication = Must(Planned(
          Concat("mu_squared = 1e5\ndelta = 1e-6\nperson = 'who'\nrows_per_person = 2\n", groups,
                 limit, "\ntables = [{name = 'a', group_by = 'g', count = true, sum = 'x'}]")));
      const std::vector<ReleasedRow> rows = Published(publication, csv).tables[0].rows;
      ASSERT_EQ(rows.size(), 2);
      for (const ReleasedRow& row : rows) {
        EXPECT_NEAR(row.figures[0].value, 300, 1);
        EXPECT_NEAR(row.figures[1].value, 500, 20);
      }
    }
  }
}

TEST(Publication, CostsExactlyItsGaussianBudget) {
  for (const std::string& people : kPeopleAndLimits) {
    EXPECT_EQ(Must(Planned(Concat("mu_squared = '1/3'\n", people, kVisitTables))).cost().mu_squared,
              Rational(1, 3));
  }
}

TEST(Publication, NotesNameTheirTables) {
  const PublishedTables published =
      Published(Must(Planned(Concat("epsilon = 1\nperson = 'who'", kVisitTables))), Visits(30, 10));
  ASSERT_FALSE(published.notes.empty());
  for (const std::string& note : published.notes)
    EXPECT_TRUE(note.starts_with("both, turned, so_far, all: ")) << note;
}

TEST(Publication, OneRowMovesASumByNoMoreThanItsBound) {
  const Publication publication =
      Must(Planned("epsilon = 100\nrow_is_person = true\ncolumns.x.bounds = [2, 5]\n"
                   "tables = [{name = 'a', count = true, sum = 'x'}]"));
  const std::vector<Figure> figures =
      Published(publication, "x,y\ninf,1\n-1e300,1\n,1\n3.25,1\n").tables[0].rows[0].figures;
  EXPECT_NEAR(figures[0].value, 4, 1e-3);
  EXPECT_NEAR(figures[1].value, 5 + 2 + 3.25, 0.01);
}

}  // namespace
}  // namespace optnoise
