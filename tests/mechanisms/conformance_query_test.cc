// Whole queries, from rows to a table, against the guarantees that they state.
#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <ostream>
#include <string>
#include <vector>

#include "optnoise/lib/privacy/accountant.h"
#include "optnoise/mechanisms/queries/query.h"
#include "optnoise/tests/mechanisms/conformance_attack.h"

namespace optnoise {
namespace {

struct QueryCase {
  std::string name;
  std::function<void(QuerySpec&)> ask;
};

void PrintTo(const QueryCase& test, std::ostream* out) { *out << test.name; }

std::vector<QueryCase> QueryCases() {
  static const BoundedColumn x = {"x", 0, 10};
  const auto drop = [](QuerySpec& spec) {
    spec.groups_per_person = 2;
    spec.rows_per_group = 2;
  };
  const auto select = [](QuerySpec& spec) {
    spec.public_groups.reset();
    spec.delta = Rational(1, 1000);
  };
  const auto gaussian = [](QuerySpec& spec) {
    spec.epsilon = 0;
    spec.mu_squared = 1;
  };
  return {
      {"dropped_count", [=](QuerySpec& s) { drop(s), s.count = true; }},
      {"dropped_mean", [=](QuerySpec& s) { drop(s), s.count = true, s.means = {x}; }},
      {"dropped_selected", [=](QuerySpec& s) { drop(s), select(s), s.count = true; }},
      {"dropped_spread", [=](QuerySpec& s) { drop(s), s.variances = {x}; }},
      {"scaled_sum",
       [](QuerySpec& s) {
         s.sums = {{"x"}}, s.totals_per_person = {{"x", 20}};
       }},
      {"scaled_gaussian",
       [=](QuerySpec& s) { gaussian(s), s.count = true, s.rows_per_person = 3; }},
      {"scaled_median", [](QuerySpec& s) { s.medians = {x}, s.rows_per_person = 3; }},
      {"chosen_count", [](QuerySpec& s) { s.count = true; }},
      {"chosen_selected", [=](QuerySpec& s) { select(s), s.people = true; }},
      {"chosen_bounds", [](QuerySpec& s) { s.means = {{"x"}}; }},
  };
}

Query QueryOf(const QueryCase& test) {
  QuerySpec spec = {.epsilon = 2, .grouped = true, .public_groups = {{"a", "b", "c"}}};
  test.ask(spec);
  return Must(Query::Create(spec));
}

// Everything that is published, in fixed places. What is blank or not shown is the least number.
std::vector<double> PublishedNumbers(const ReleasedTable& table, size_t figures) {
  std::vector<double> numbers(3 * figures * 2 + 3, NAN);
  for (const ReleasedRow& row : table) {
    for (size_t i = 0; i < figures; ++i) {
      const size_t place = 2 * (static_cast<size_t>(row.group[0] - 'a') * figures + i);
      numbers[place] = row.figures[i].value;
      numbers[place + 1] = row.figures[i].high;
    }
  }
  if (!table.limits.empty()) numbers.end()[-3] = table.limits[0].limit;
  if (!table.limits.empty()) numbers.end()[-2] = table.limits[0].scaled_away;
  if (!table.bounds.empty()) numbers.back() = table.bounds[0].high;
  for (double& number : numbers) number = std::isnan(number) ? -1e9 : std::clamp(number, -1e9, 1e9);
  return numbers;
}

// Ordinary people in two groups, and `intruders` who have many large values in so many groups.
Releases QueryReleases(const Query& query, int intruders, int groups, size_t count) {
  Accumulator accumulator = Must(query.InsecureNewAccumulator(1));
  const auto add = [&](int person, const char* group, double value) {
    const std::string name = "p" + std::to_string(person);
    Must(accumulator.Add(
        {.person = name, .group = group, .values = {&value, query.columns().size()}}));
  };
  for (int person = 0; person < 120; ++person) add(person, person % 2 == 0 ? "a" : "b", person % 7);
  for (int row = 0; row < 60 * intruders; ++row)
    add(-1 - row / 60, std::array{"a", "b", "c"}[row % groups], 1000);
  const std::string totals = Must(Must(accumulator.Finish()).Serialize());
  const size_t figures = query.figure_names().size();
  Releases releases(count);
  for (auto& release : releases)
    release = PublishedNumbers(Must(query.Release(Must(query.ReadPartial(totals)))), figures);
  return releases;
}

// Each number alone, and two sums of the figures' evidence, as under Laplace and Gaussian noise.
// They are fitted to releases of their own.
std::vector<Score> QueryScores(const Releases& with, const Releases& without) {
  const auto quartile = [](const Releases& releases, size_t place, size_t which) {
    std::vector<double> values;
    values.reserve(releases.size());
    for (const auto& release : releases) values.push_back(release[place]);
    std::sort(values.begin(), values.end());
    return values[values.size() * which / 4];
  };
  struct Evidence {
    size_t place;
    double from;
    double to;
    double spread;
  };
  std::vector<Score> scores;
  std::vector<Evidence> all;
  for (size_t place = 0; place < with[0].size(); ++place) {
    scores.emplace_back([place](const std::vector<double>& release) { return release[place]; });
    const double spread = quartile(without, place, 3) - quartile(without, place, 1);
    if (place % 2 == 1 || spread == 0) continue;
    all.push_back({place, quartile(without, place, 2), quartile(with, place, 2), spread});
  }
  for (const double power : {1.0, 2.0}) {
    scores.emplace_back([all, power](const std::vector<double>& release) {
      double sum = 0;
      for (const auto& [place, from, to, spread] : all) {
        sum += std::pow(std::abs(release[place] - from) / spread, power) -
               std::pow(std::abs(release[place] - to) / spread, power);
      }
      return sum;
    });
  }
  return scores;
}

testing::AssertionResult HidesIntruders(const Query& query, int intruders, int groups) {
  constexpr size_t kFitted = 200;
  constexpr size_t kTried = 1500;
  Releases with = QueryReleases(query, intruders, groups, kFitted + kTried);
  Releases without = QueryReleases(query, 0, groups, kFitted + kTried);
  const std::vector<Score> scores =
      QueryScores({with.begin() + kTried, with.end()}, {without.begin() + kTried, without.end()});
  with.resize(kTried);
  without.resize(kTried);
  return NoScoreBeats(query.guarantee(), with, without, scores);
}

class QueryConformance : public testing::TestWithParam<QueryCase> {};

TEST_P(QueryConformance, ItsGuaranteeIsWithinItsCost) {
  const Query query = QueryOf(GetParam());
  const Accountant stated = Must(Accountant::Create({query.guarantee()}));
  const Accountant paid = Must(Accountant::Create({query.cost().guarantee()}));
  for (const double rate : {0.0, 1e-6, 0.01, 0.2}) {
    EXPECT_LE(Must(stated.Power(rate)).lower, Must(paid.Power(rate)).upper) << rate;
  }
  EXPECT_TRUE(Must(Guarantee::Parse(query.guarantee().ToString())) == query.guarantee());
}

TEST_P(QueryConformance, HidesAPersonWhoBreaksEveryLimit) {
  for (const int groups : {1, 3})
    EXPECT_TRUE(HidesIntruders(QueryOf(GetParam()), 1, groups)) << groups;
}

INSTANTIATE_TEST_SUITE_P(EveryDesign, QueryConformance, testing::ValuesIn(QueryCases()),
                         [](const auto& test) { return test.param.name; });

// As if the limits let three times too much through.
TEST(ConformanceSuite, CatchesAQueryThatLeaks) {
  for (const QueryCase& test : QueryCases()) {
    if (test.name != "scaled_sum" && test.name != "scaled_gaussian") continue;
    EXPECT_FALSE(HidesIntruders(QueryOf(test), 3, 1)) << test.name;
  }
}

}  // namespace
}  // namespace optnoise
