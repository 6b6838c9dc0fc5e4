// Works out what the noise is given for a table, and replays it without each person in turn.
#include <map>
#include <random>
#include <set>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/mechanisms/statistics/internal/bounded/design.h"
#include "optnoise/tests/mechanisms/queries/tables.h"

namespace optnoise {
namespace {

using internal::kInfinity;
using internal::TotalsDesign;

constexpr int kGroups = 4;
using Call = std::vector<absl::int128>;

// The sums and means of `spec` are of different columns, except that a first of each may be one.
internal::BoundedFigures FiguresOf(const QuerySpec& spec) {
  internal::BoundedFigures asked = {.count = spec.count,
                                    .groups_per_person = spec.groups_per_person.value_or(0),
                                    .rows_per_group = spec.rows_per_group.value_or(0),
                                    .public_groups = kGroups};
  for (const BoundedColumn& sum : spec.sums) {
    asked.sum_columns.push_back(asked.columns.size());
    asked.columns.emplace_back(0, sum);
  }
  for (const BoundedColumn& mean : spec.means) {
    const bool shared = !spec.sums.empty() && spec.sums[0] == mean;
    asked.mean_columns.push_back(shared ? 0 : asked.columns.size());
    if (!shared) asked.columns.emplace_back(0, mean);
    asked.columns[asked.mean_columns.back()].has_mean = true;
  }
  return asked;
}

struct Replayer {
  explicit Replayer(const QuerySpec& spec)
      : query(Must(Query::Create(spec))),
        asked(FiguresOf(spec)),
        design(Must(TotalsDesign::For(asked, {false, spec.epsilon.convert_to<double>(),
                                              ToDouble(spec.delta, Rounding::kDown)}))) {}

  std::vector<Call> Record(const TestTable& table, uint64_t seed) const {
    std::vector<internal::BoundedTotals> groups(kGroups);
    for (internal::BoundedTotals& group : groups) group.columns.resize(asked.columns.size());
    for (const InsecureGroupTotals& exact : TrueTotals(query, table, seed)) {
      internal::BoundedTotals& group = groups[exact.group[1] - '0'];
      group.rows = exact.rows;
      const auto set = [&](size_t column, const InsecureGroupTotals::Column& total) {
        const BigInt units = numerator(total.sum * ToRational(asked.columns[column].units_per_one));
        group.columns[column] = {total.present, units.convert_to<__int128>()};
      };
      for (size_t i = 0; i < exact.sums.size(); ++i) set(asked.sum_columns[i], exact.sums[i]);
      for (size_t i = 0; i < exact.means.size(); ++i) set(asked.mean_columns[i], exact.means[i]);
    }
    std::vector<Call> calls(1);
    for (const internal::BoundedTotals& group : groups) {
      if (calls.back().size() == design.noise->dimension()) calls.emplace_back();
      for (const auto& measured : design.layout.measurements) {
        calls.back().push_back(measured.Of(group));
      }
    }
    return calls;
  }

  Query query;
  internal::BoundedFigures asked;
  TotalsDesign design;
};

// The largest share of the declared sensitivity that the change uses, in exact arithmetic.
Rational ShareOfSensitivity(const TotalsDesign& design, const std::vector<Call>& with,
                            const std::vector<Call>& without) {
  const Request& request = design.noise->request();
  const Rational bound = ToRational(request.sensitivity.bound());
  const bool hourglass = design.noise->name() == "hourglass";
  Rational share = 0;
  Rational releases = 0;
  for (size_t call = 0; call < with.size(); ++call) {
    if (with[call] == without[call]) continue;
    std::vector<Rational> moves;
    for (size_t i = 0; i < with[call].size(); ++i) {
      moves.push_back(ExactValue::FromWhole(with[call][i] - without[call][i]).ToRational() /
                      ToRational(request.scales.empty() ? 1 : request.scales[i]));
    }
    Rational l1 = 0;
    Rational squares = 0;
    Rational largest = 0;
    int64_t moved = 0;
    for (const Rational& move : moves) {
      l1 += abs(move);
      squares += move * move;
      largest = std::max(largest, abs(move));
      moved += move != 0 ? 1 : 0;
    }
    if (hourglass) {  // Whole one-row steps, each of which adds from 0 to 1 to the sum.
      releases += l1;
      for (const size_t start : design.layout.starts) {
        EXPECT_TRUE(moves[start] >= 0 && moves[start] <= moves[start + 1]);
        EXPECT_EQ(denominator(moves[start + 1]), 1);
        releases -= moves[start];
      }
      continue;
    }
    releases += 1;
    const Sensitivity::Kind kind = request.sensitivity.kind();
    share = std::max(share,
                     kind == Sensitivity::Kind::kL1 ? l1 / bound
                     : kind == Sensitivity::Kind::kL2
                         ? squares / (bound * bound)
                         : std::max(largest / bound, Rational(moved, request.sensitivity.count())));
  }
  return std::max(share, releases / request.releases);
}

TestTable RandomTable(std::mt19937_64& random) {
  const std::vector<double> values = {NAN, kInfinity, -kInfinity, 0, 0.1, -2.7, 3, 0x1p52, 1e-300};
  TestTable table;
  for (int row = 0; row < 120; ++row) {
    // From people with one row, fewer than any limit, to people far beyond every limit.
    const uint64_t person = row < 2 ? 10 + row : std::min(random() % 8, random() % 8);
    table.push_back({Concat(person), Concat('g', random() % 5), {}});
    for (int i = 0; i < 3; ++i) table.back().values.push_back(values[random() % values.size()]);
  }
  return table;
}

std::vector<QuerySpec> SpecsToReplay() {
  const BoundedColumn x = {"x", 0.1, 3.3};
  const BoundedColumn y = {"y", -7, -0.3};
  const BoundedColumn z = {"z", 0x1p52, 0x1p52 + 1};
  std::vector<QuerySpec> specs;
  for (QuerySpec spec : std::vector<QuerySpec>{{.count = true},
                                               {.sums = {x}},
                                               {.sums = {x, y, z}},
                                               {.means = {z}},
                                               {.count = true, .sums = {y}},
                                               {.count = true, .sums = {x}, .means = {x}},
                                               {.count = true, .sums = {z}, .means = {x, y}}}) {
    spec.grouped = true;
    spec.public_groups = NumberedGroups(kGroups);
    for (const auto& [epsilon, delta, groups, rows] :
         {std::tuple(4, 0, 1, 1), {1, 0, 3, 2}, {200, 0, 2, 3}, {1, 1, 2, 3}}) {
      spec.epsilon = epsilon;
      spec.delta = Rational(delta, 100);
      spec.groups_per_person = groups;
      spec.rows_per_group = rows;
      specs.push_back(spec);
    }
  }
  return specs;
}

TEST(Replay, NoPersonMovesTheTotalsPastTheDeclaredSensitivity) {
  std::mt19937_64 random(6);
  std::set<std::string> mechanisms;
  for (const QuerySpec& spec : SpecsToReplay()) {
    const Replayer replayer(spec);
    const Request& request = replayer.design.noise->request();
    EXPECT_LE(ToRational(request.epsilon), spec.epsilon);
    EXPECT_LE(ToRational(request.delta), spec.delta);
    EXPECT_EQ(replayer.query.mechanism(), replayer.design.noise->name());
    mechanisms.insert(replayer.query.mechanism());
    Rational most = 0;
    for (uint64_t seed = 0; seed < 3; ++seed) {
      const TestTable table = RandomTable(random);
      const std::vector<Call> recorded = replayer.Record(table, seed);
      for (int person = 0; person < 12; ++person) {
        TestTable rest = table;
        std::erase_if(rest, [&](const TestRow& row) { return row.person == Concat(person); });
        const std::vector<Call> replayed = replayer.Record(rest, seed);
        ASSERT_EQ(replayed.size(), recorded.size());
        most = std::max(most, ShareOfSensitivity(replayer.design, recorded, replayed));
      }
    }
    EXPECT_EQ(most, 1) << replayer.query.mechanism();  // Reached, and never passed.
  }
  EXPECT_THAT(mechanisms, testing::IsSupersetOf({"hourglass", "joint-staircase", "gaussian"}));
}

TEST(Replay, APersonAddsOneToAFewGroupsThatSelectionSees) {
  std::mt19937_64 random(7);
  const Query query = Must(Query::Create({.epsilon = 1,
                                          .delta = Rational(1, 1000),
                                          .grouped = true,
                                          .groups_per_person = 2,
                                          .rows_per_group = 3}));
  for (uint64_t seed = 0; seed < 20; ++seed) {
    const TestTable table = RandomTable(random);
    for (int person = 0; person < 12; ++person) {
      TestTable rest = table;
      std::erase_if(rest, [&](const TestRow& row) { return row.person == Concat(person); });
      std::map<std::string, int64_t> added;
      for (const auto& group : TrueTotals(query, table, seed)) added[group.group] += group.people;
      for (const auto& group : TrueTotals(query, rest, seed)) added[group.group] -= group.people;
      std::erase_if(added, [](const auto& group) { return group.second == 0; });
      EXPECT_LE(added.size(), 2);
      for (const auto& group : added) EXPECT_EQ(group.second, 1);
    }
  }
}

}  // namespace
}  // namespace optnoise
