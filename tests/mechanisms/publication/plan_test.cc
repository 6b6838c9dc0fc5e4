#include <absl/strings/str_join.h>
#include <gtest/gtest.h>

#include <cmath>
#include <numeric>
#include <string>

#include "optnoise/tests/mechanisms/publication/plans.h"

namespace optnoise {
namespace {

// Six lines.
constexpr std::string_view kPlanHead =
    "epsilon = 1\nrow_is_person = true\n[columns.age]\nbins = [0, 18, inf]\n[[tables]]\ncount = "
    "true\n";

TEST(Plan, ErrorsNameTheLineAndTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"name = 'a'\ncuont = true", "line 8: unknown key 'cuont'"},
      {"name = 'a'\ngroup_by = ['agee']", "line 8: table 'a': unknown column 'agee'"},
      {"name = 'a'\n[[tables]]\ncount = true\nname = 'A'", "line 10: table 'A': two tables have"},
      {"name = '../a'", "line 7: table '../a': its name becomes a file's"},
      {"name = 'a/b'", "cannot be a path"},
      {"name = 3", "line 7: 'name' must be text"},
      {"", "line 5: a table needs a name"},
      {"name = 'a'\nweight = nan", "line 8: table 'a': a weight must be"},
      {"name = 'a'\nrunning = 'age'", "line 8: table 'a': the running column 'age' is not in"},
      {"name = 'a'\ngroup_by = 'age'\nrunning = 'age'\nmean = 'x'",
       "line 9: table 'a': only counts"},
      {"name = 'a'\ngroup_by = ['age', 'age']", "line 8: table 'a': it groups by 'age' twice"},
      {"name = 'a'\nquantile = ['1.5:x']", "line 8: table 'a': a quantile must be"},
      {"name = 'a'\nsum = ['x', 'x']", "line 5: table 'a' would have two columns named 'sum_x'"},
      {"name = 'a'\ngroup_by = ['x']\n[columns.x]", "line 8: table 'a': column 'x' has no values"},
      {"name = 'a'\n[columns.x]\nbins = [3, 1]", "line 9: "},
      {"name = 'a'\n[columns.x]\nvalues = [1, 1]", "line 9: "},
      {"name = 'a'\n[columns.x]\nbounds = [0, 0]", "line 9: column 'x': bounds must be"},
      {"name = 'a'\n[columns.x]\nfile = 'x.csv'", "line 9: this plan has no folder"},
      {"name = 'a'\nsum = 'income'\n[columns.incme]\nbounds = [0, 1]",
       "line 9: no table uses column 'incme', and 'income' has no"},
      {"name = 'a'\nmean = 'x'\n[columns.X]\nbounds = [0, 1]", "no table uses column 'X'"},
      {"name = 'a'\n[\n", "line 8: this is not TOML"},
      {"name = 'a'\n" + absl::StrJoin(std::vector<std::string>(50'000, "a"), ".") + "=1",
       "line 8: a key has"}};
  for (const auto& [rest, words] : cases) {
    EXPECT_TRUE(FailsWith(Planned(Concat(kPlanHead, rest)), words)) << rest.substr(0, 80);
  }
  EXPECT_TRUE(FailsWith(Planned("epsilon = 1\n[[tables]]"), "either person"));
  EXPECT_TRUE(FailsWith(Planned("person = 'p'\nepsilon = -1"), "line 2"));
  EXPECT_TRUE(FailsWith(Planned("epsilon = 1\nperson = 'p'\ndelta = 2"), "line 3"));
}

TEST(Plan, AnUnusedColumnThatIsNoMisspellingIsAllowed) {
  for (const char* rest : {"sum = 'x'\n[columns.y]\nbounds = [0, 1]",
                           "sum = 'pay1'\n[columns.pay1]\n[columns.pay2]\nbounds = [0, 1]"}) {
    EXPECT_TRUE(Planned(Concat(kPlanHead, "name = 'a'\n", rest)).ok()) << rest;
  }
}

TEST(Plan, TooManyCellsAreRefused) {
  PublicationPlan plan = {
      .budget = {.epsilon = 1}, .row_is_person = true, .tables = {{.name = "a", .count = true}}};
  for (const char* name : {"x", "y", "z"}) {
    plan.columns.push_back({.name = name, .bins = std::vector<double>(102)});
    std::iota(plan.columns.back().bins.begin(), plan.columns.back().bins.end(), 0);
    plan.tables[0].group_by.emplace_back(name);
  }
  EXPECT_TRUE(FailsWith(Publication::Create(plan), "1030301 cells, and the limit is 1000000"));
}

TEST(Plan, TooManyWideTablesAreRefused) {
  PublicationPlan plan = {.budget = {.epsilon = 1}, .row_is_person = true};
  PlanTable wide = {.name = "", .count = true};
  for (int column = 0; column < 8; ++column) {
    plan.columns.push_back({.name = Concat(column), .bins = {0, 1, 2}});
    wide.group_by.push_back(Concat(column));
  }
  for (int table = 0; table < 65; ++table) plan.tables.emplace_back(wide).name = Concat(table);
  EXPECT_TRUE(
      FailsWith(Publication::Create(plan), "table '64': the plan has too many wide tables"));
}

TEST(Plan, AColumnThatTheTableLacksIsRefusedWithItsLine) {
  const Publication publication = Must(Planned(Concat(kPlanHead, "name = 'a'\nsum = ['pay']")));
  CsvSource source = CsvSource::FromText("age,wage\n1,2\n");
  EXPECT_TRUE(FailsWith(publication.Read(source), "plan, line 8: "));
}

TEST(Plan, ItsTextReadsBackTheSame) {
  const PublicationPlan plan = Must(PublicationPlan::Parse(R"(
    epsilon = 0.1
    delta = "1/3000"
    person = 'who "really"'
    where = ["age>=18"]
    person_keys = "merged"
    columns."a.b" = {values = ["x\ny", 7, 2.5, true, 2030-01-31]}
    columns.pay = {bins = [-inf, 1e20], bounds = [-1, 0.3], total_per_person = 5}
    tables = [{name = "t", group_by = ["a.b"], quantile = ["0.9:pay"], stddev = "pay", weight = 2}])"));
  EXPECT_EQ(plan.budget.epsilon, Rational(1, 10));
  const PublicationPlan again = Must(PublicationPlan::Parse(plan.ToToml()));
  EXPECT_EQ(again.ToToml(), plan.ToToml());
  EXPECT_EQ(again.budget, plan.budget);
  EXPECT_EQ(again.person, "who \"really\"");
  EXPECT_EQ(again.columns[0].values,
            (std::vector<std::string>{"x\ny", "7", "2.5", "true", "2030-01-31"}));
  EXPECT_EQ(again.columns[1].bins, (std::vector<double>{-HUGE_VAL, 1e20}));
  EXPECT_EQ(again.tables[0].quantile[0].rank, 0.9);
}

}  // namespace
}  // namespace optnoise
