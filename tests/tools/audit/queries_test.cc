// Whole queries at epsilon 1, on neighbours built to be worst. Each audit wrongly fails at most
// once in 10^11 runs. OPTNOISE_AUDIT_DRAWS asks for a longer run, which prints its bounds.
#include "optnoise/tools/audit/queries.h"

#include <absl/strings/numbers.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <deque>
#include <iostream>
#include <map>
#include <numbers>

#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/scaling/internal/scaled_total.h"
#include "optnoise/mechanisms/scaling/internal/size_class.h"
#include "optnoise/tests/support/status.h"

namespace optnoise {
namespace {

constexpr double kTestRisk = 1e-11;
constexpr int64_t kQuickDraws = 400;  // Enough to show an epsilon of 1.9.
constexpr int kCrowd = 300;           // Enough people for a limit to be chosen in earnest.

int64_t AuditDrawsAsked() {
  const char* const text = std::getenv("OPTNOISE_AUDIT_DRAWS");  // NOLINT(concurrency-mt-unsafe)
  int64_t draws = 0;
  return text != nullptr && absl::SimpleAtoi(text, &draws) ? draws : kQuickDraws;
}

// A crowd in the groups g0 and g1, and the same with one more person. Groups from g2 on are empty.
class NeighbouringTables {
 public:
  // Every third person has `most_rows` rows, and the others one. Each value is 1.
  explicit NeighbouringTables(int people = kCrowd, int most_rows = 2) {
    for (int person = 0; person < people; ++person) {
      const QueryRow row = Row(Concat("p", person), person % 2, 1);
      without_.insert(without_.end(), person % 3 == 0 ? most_rows : 1, row);
    }
    with_ = without_;
  }

  NeighbouringTables& AddToNewPerson(int first_group, int groups, int rows_in_each,
                                     double value = 1) {
    for (int group = first_group; group < first_group + groups; ++group) {
      with_.insert(with_.end(), rows_in_each, Row("new", group, value));
    }
    return *this;
  }

  std::vector<QueryRow> Rows(bool with, const Query& query) const {
    std::vector<QueryRow> rows = with ? with_ : without_;
    for (QueryRow& row : rows) row.values = row.values.first(query.columns().size());
    return rows;
  }

 private:
  QueryRow Row(std::string person, int group, double value) {
    return {texts_.emplace_back(std::move(person)),
            texts_.emplace_back(Concat("g", group)),
            {&values_.emplace_back(value), 1}};
  }

  std::deque<std::string> texts_;
  std::deque<double> values_;
  std::vector<QueryRow> without_;
  std::vector<QueryRow> with_;
};

std::vector<std::string> FirstGroups(int count) {
  std::vector<std::string> groups(count);
  for (int group = 0; group < count; ++group) groups[group] = Concat("g", group);
  return groups;
}

QuerySpec ListedCount(int groups, const Rational& delta = 0) {
  return {.epsilon = 1,
          .delta = delta,
          .count = true,
          .grouped = true,
          .public_groups = FirstGroups(groups)};
}

QuerySpec ListedSum(int groups, const Rational& delta = 0) {
  QuerySpec spec = ListedCount(groups, delta);
  spec.count = false;
  spec.sums = {{"v"}};
  return spec;
}

// A delta that is large enough for an audit to see it spent.
QuerySpec UnlistedCount() {
  return {.epsilon = 1, .delta = Rational(1, 100), .count = true, .grouped = true};
}

void ExpectPrivate(const QuerySpec& spec, const NeighbouringTables& tables,
                   const std::vector<std::string>& watched = FirstGroups(3)) {
  const Query query = Must(Query::Create(spec));
  const AuditResult audit =
      Must(AuditQuery(query, tables.Rows(false, query), tables.Rows(true, query), watched,
                      AuditDrawsAsked(), kTestRisk));
  EXPECT_GT(audit.epsilon_ceiling, 1.5);
  for (const AuditFinding& finding : audit.findings) {
    EXPECT_LE(finding.epsilon_lower_bound, 1) << finding.event;
  }
  if (audit.draws == kQuickDraws) return;
  std::cout << query.mechanism() << ": epsilon is at least " << audit.epsilon_lower_bound << '\n';
}

TEST(QueryAudit, OneHugePerson) {
  ExpectPrivate(ListedCount(3), NeighbouringTables().AddToNewPerson(2, 1, 500));
  ExpectPrivate(ListedSum(3, Rational(1, 1000)),
                NeighbouringTables().AddToNewPerson(2, 1, 1, -1e30));
}

TEST(QueryAudit, OneHugePersonAmongFewOrNone) {
  ExpectPrivate(ListedCount(3), NeighbouringTables(20).AddToNewPerson(2, 1, 500));
  ExpectPrivate(ListedSum(3), NeighbouringTables(0).AddToNewPerson(2, 1, 1, 1e9));
}

// The crowd's greatest size is the top of a class, and so is the likeliest limit. The last size is
// the greatest that is still scaled to it, and not left out.
TEST(QueryAudit, APersonAtTheEdgeOfASizeClass) {
  for (const double size : {2.0, 2 + 1e-9, 5.5}) {
    ExpectPrivate(ListedSum(3), NeighbouringTables().AddToNewPerson(2, 1, 1, size));
  }
}

TEST(QueryAudit, APersonSpreadOverManyListedGroups) {
  ExpectPrivate(ListedCount(6, Rational(1, 100)), NeighbouringTables().AddToNewPerson(2, 4, 1),
                FirstGroups(6));
}

TEST(QueryAudit, APersonAloneInManyGroups) {
  ExpectPrivate(UnlistedCount(), NeighbouringTables().AddToNewPerson(2, 12, 1));
  QuerySpec people = UnlistedCount();
  people.count = false;
  people.people = true;
  people.groups_per_person = 10;
  ExpectPrivate(people, NeighbouringTables(60).AddToNewPerson(2, 40, 1));
}

TEST(QueryAudit, AHugePersonAloneInAGroup) {
  QuerySpec spec = UnlistedCount();
  spec.means = {{"v"}};
  ExpectPrivate(spec, NeighbouringTables().AddToNewPerson(2, 1, 300, 1e6));
}

TEST(QueryAudit, AnOutlierUnderBoundsThatAreChosen) {
  QuerySpec spec = {.epsilon = 1};
  spec.medians = {{"v"}};
  spec.stddevs = {{"v"}};
  ExpectPrivate(spec, NeighbouringTables().AddToNewPerson(0, 1, 2, 1e12), {""});
}

// A table is estimated from three noisy measurements, which hides some of what they tell. This
// attacker sees them, and weighs each by the likelihood ratio of the new person's effect on it.
double AuditScaledMeasurements(double size, const Rational& delta) {
  std::vector<internal::Tally> tallies(2);
  for (internal::Tally& tally : tallies) {
    for (int person = 0; person < kCrowd; ++person) internal::AddBySizeClass({{0, 1}}, tally);
  }
  const uint32_t size_class = internal::AddBySizeClass({{1, size}}, tallies[1]);
  const internal::Purse purse = Must(internal::Purse::Of({1, delta}));
  const auto release = [&](const internal::Tally& tally) {
    const auto total = Must(internal::MeasureScaledTotal(tally, {0, 1}, {.whole = true}, purse));
    const auto log_ratio = [&](double noisy, double deviation, double unit, int64_t multiplier) {
      const double shift = size / internal::UnitOfClass(size_class) *
                           static_cast<double>(multiplier) * unit / internal::kWholeNorm;
      if (total.limit.gaussian) return (noisy - shift / 2) * shift / (deviation * deviation);
      return (std::abs(noisy) - std::abs(noisy - shift)) * std::numbers::sqrt2 / deviation;
    };
    const internal::ClassMultipliers moved = internal::MultipliersOf(size_class, total.limit);
    const double limit = total.limit.limit;
    return std::vector{log_ratio(total.kept[1], total.deviation, limit, moved.kept) +
                           log_ratio(total.slack[1], total.deviation, limit, moved.slack) +
                           log_ratio(total.removed_above_zero, total.removed_deviation,
                                     total.limit.giant_size, moved.removed),
                       limit};
  };
  const double claimed = ToDouble(delta, Rounding::kUp);
  return Must(AuditRelease(release, tallies[0], tallies[1], claimed, AuditDrawsAsked(), kTestRisk))
      .epsilon_lower_bound;
}

TEST(QueryAudit, TheMeasurementsBehindAScaledTotal) {
  for (const auto& [size, delta] :
       {std::pair(1.0, Rational(0)), {2, 0}, {1000, 0}, {1, Rational(1, 20)}}) {
    const double bound = AuditScaledMeasurements(size, delta);
    EXPECT_LE(bound, 1) << size;
    if (AuditDrawsAsked() != kQuickDraws) std::cout << "epsilon is at least " << bound << '\n';
  }
}

// The same query, but scaled to the most rows that anybody has. Only its counts are published.
TEST(QueryAudit, CatchesALimitThatIsReadOffTheData) {
  NeighbouringTables tables(20);
  tables.AddToNewPerson(2, 1, 500);
  const auto leaky_query = [&](bool with) {
    std::map<std::string_view, int64_t> rows_of;
    QuerySpec spec = ListedCount(3);
    for (const QueryRow& row : tables.Rows(with, Must(Query::Create(spec)))) {
      spec.rows_per_person = std::max(spec.rows_per_person.value_or(0), ++rows_of[row.person]);
    }
    return Must(Query::Create(spec));
  };
  const std::vector<Query> queries = {leaky_query(false), leaky_query(true)};
  const auto release = [&](bool with) {
    const Query& query = queries[with ? 1 : 0];
    Accumulator accumulator = Must(query.NewAccumulator());
    for (const QueryRow& row : tables.Rows(with, query)) EXPECT_TRUE(accumulator.Add(row).ok());
    std::vector<double> counts;
    for (const ReleasedRow& row : Must(query.Release(Must(accumulator.Finish())))) {
      counts.push_back(row.figures[0].value);
    }
    return counts;
  };
  const AuditResult audit = Must(AuditRelease(release, false, true, 0, 2000));
  EXPECT_GT(audit.epsilon_lower_bound, 2);
}

// So the attacker's view is sharp enough to fail a query that spends more than it says.
TEST(QueryAudit, CatchesAQueryThatOverspends) {
  QuerySpec spec = ListedCount(3);
  spec.epsilon = 12;
  const Query query = Must(Query::Create(spec));
  NeighbouringTables tables(60);
  tables.AddToNewPerson(2, 1, 2);
  const AuditResult audit = Must(
      AuditQuery(query, tables.Rows(false, query), tables.Rows(true, query), FirstGroups(3), 1000));
  EXPECT_GT(audit.epsilon_lower_bound, 1.5);
}

}  // namespace
}  // namespace optnoise
