// Records what the noise is given for a table, and replays it without each person in turn.
#include <map>
#include <random>
#include <set>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/mechanisms/queries/internal/release.h"
#include "optnoise/tests/mechanisms/queries/tables.h"

namespace optnoise {
namespace {

using internal::kInfinity;

using Call = std::vector<absl::int128>;

class RecordingNoise final : public TotalsNoise {
 public:
  explicit RecordingNoise(const TotalsNoise& real) : real_(real) {}

  absl::Status Add(absl::Span<const absl::int128> exact, absl::Span<double> noisy) const override {
    calls.emplace_back(exact.begin(), exact.end());
    return real_.Add(exact, noisy);
  }
  absl::Status Simulate(absl::Span<double> zeros, BitSource& bits) const override {
    return real_.Simulate(zeros, bits);
  }
  double Variance(const LinearForm& form) const override { return real_.Variance(form); }
  std::optional<double> ErrorBar(size_t index, double confidence) const override {
    return real_.ErrorBar(index, confidence);
  }
  bool counts_are_whole() const override { return real_.counts_are_whole(); }
  std::string name() const override { return real_.name(); }
  const Request& request() const override { return real_.request(); }

  mutable std::vector<Call> calls;

 private:
  const TotalsNoise& real_;
};

struct Replayer {
  explicit Replayer(const QuerySpec& spec)
      : query(Must(Query::Create(spec))),
        shape(Must(QueryShape::Create(spec))),
        design(Must(Design::For(*shape))),
        estimator(Must(Estimator::For(shape, design))) {}

  std::vector<Call> Record(const TestTable& table, uint64_t seed) const {
    const auto recorder = std::make_shared<RecordingNoise>(*design.noise);
    const std::string bytes = Must(Accumulate(query, table, seed).Serialize());
    Must(ReleaseTotals({design.layout, recorder}, estimator, Must(DecodeTotals(shape, bytes))));
    return recorder->calls;
  }

  Query query;
  std::shared_ptr<const QueryShape> shape;
  Design design;
  Estimator estimator;
};

// The largest share of the declared sensitivity that the change uses, in exact arithmetic.
Rational ShareOfSensitivity(const Design& design, const std::vector<Call>& with,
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
      moves.push_back(Rational(ToBigInt(with[call][i] - without[call][i])) /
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
    spec.public_groups = NumberedGroups(4);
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

TEST(Replay, SelectionAndNoiseShareTheBudget) {
  for (const int64_t groups : {1, 64}) {
    const Design design = Must(Design::For(*Must(QueryShape::Create({.epsilon = 4,
                                                                     .delta = Rational(1, 1 << 20),
                                                                     .count = true,
                                                                     .grouped = true,
                                                                     .groups_per_person = groups,
                                                                     .selection_share = 0.25}))));
    const Request& noise = design.noise->request();
    EXPECT_EQ(noise.epsilon, 3);
    EXPECT_EQ(noise.delta, groups == 1 ? 0 : 0x1p-21);
    EXPECT_EQ(noise.releases, groups);
    const GroupSelector rest = Must(GroupSelector::Create(1, 0x1p-20 - noise.delta, groups));
    EXPECT_EQ(design.selector ? design.selector->Chance(9) : -1, rest.Chance(9));
  }
}

}  // namespace
}  // namespace optnoise
