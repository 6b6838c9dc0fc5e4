// These use secure bits. Every tolerance is over 6.5 standard deviations, which puts the chance of
// a false alarm below 1e-9.
#include "optnoise/tests/mechanisms/queries/tables.h"

namespace optnoise {
namespace {

// Releases many identical groups, of `people` people with one row each.
class Trials {
 public:
  Trials(QuerySpec spec, int groups, int people, const std::vector<double>& values, int runs = 1) {
    spec.grouped = true;
    spec.public_groups = NumberedGroups(groups);
    const Query query = WithLimits(spec);
    mechanism = query.mechanism();
    Accumulator accumulator = Must(query.NewAccumulator());
    int64_t person = 0;
    for (const std::string& group : *spec.public_groups) {
      for (int i = 0; i < people; ++i) Must(accumulator.Add({Concat(++person), group, values}));
    }
    const std::string bytes = Must(Must(accumulator.Finish()).Serialize());
    for (int run = 0; run < runs; ++run) {
      for (ReleasedRow& row : Must(query.Release(Must(query.ReadPartial(bytes))))) {
        rows_.push_back(std::move(row));
      }
    }
  }

  double Bias(size_t figure, double truth) const {
    return Average(figure, [truth](const Figure& shown) { return shown.value - truth; });
  }
  double SquaredError(size_t figure, double truth) const {
    return Average(figure,
                   [truth](const Figure& shown) { return std::pow(shown.value - truth, 2); });
  }
  double Coverage(size_t figure, double truth) const {
    return Average(figure, [truth](const Figure& shown) {
      return shown.low <= truth && truth <= shown.high ? 1.0 : 0.0;
    });
  }

  std::string mechanism;

 private:
  double Average(size_t figure, const std::function<double(const Figure&)>& of) const {
    double sum = 0;
    for (const ReleasedRow& row : rows_) sum += of(row.figures[figure]);
    return sum / static_cast<double>(rows_.size());
  }

  std::vector<ReleasedRow> rows_;
};

TEST(Accuracy, TheMeanHasTheLeastPossibleError) {
  constexpr int kPeople = 400;
  for (const auto& [epsilon, variance] : {std::pair(1, 1.9181), {4, 0.064979}}) {
    for (const double u : {0.125, 0.5}) {
      const Trials trials({.epsilon = epsilon, .means = {{"x", 0, 1}}}, 100, kPeople, {u}, 600);
      EXPECT_EQ(trials.mechanism, "hourglass");
      const double expected = (u * u + (1 - u) * (1 - u)) * variance;
      EXPECT_NEAR(kPeople * kPeople * trials.SquaredError(0, u) / expected, 1, 0.12);
    }
  }
}

TEST(Accuracy, SharedTotalsBeatSplittingTheBudgetOnEveryFigure) {
  const BoundedColumn x = {"x", 0, 10};
  const Trials shared({.epsilon = 3, .count = true, .sums = {x}, .means = {x}}, 100, 50, {3}, 100);
  const auto alone = [](const QuerySpec& spec, const std::vector<double>& values, double truth) {
    return Trials(spec, 100, 50, values, 100).SquaredError(0, truth);
  };
  EXPECT_LT(shared.SquaredError(0, 50), 0.5 * alone({.epsilon = 1, .count = true}, {}, 50));
  EXPECT_LT(shared.SquaredError(1, 150), 0.5 * alone({.epsilon = 1, .sums = {x}}, {3}, 150));
  EXPECT_LT(shared.SquaredError(2, 3), 0.5 * alone({.epsilon = 1, .means = {x}}, {3}, 3));
}

// A hourglass with a step of R rows would leave the count's remainder without noise.
TEST(Accuracy, PeopleWithFewerRowsThanTheLimitAreHidden) {
  const QuerySpec spec = {.epsilon = 3, .count = true, .sums = {{"x", 0, 1}}, .rows_per_group = 3};
  const Trials trials(spec, 100, 1, {1}, 200);
  EXPECT_GT(trials.SquaredError(0, 1), 1);
  QuerySpec high = spec;
  high.epsilon = 60;
  const Query query = Must(Query::Create(high));
  EXPECT_EQ(Must(query.Release(Accumulate(query, {{"ann", "", {1}}})))[0].figures[0].value, 1);
}

TEST(Accuracy, JointNoiseOverAShortListBeatsOneGroupAtATime) {
  const Trials trials({.epsilon = 1, .count = true, .groups_per_person = 10}, 10, 5, {}, 2000);
  EXPECT_LT(trials.SquaredError(0, 5), 0.3 * 2 * 10 * 10);
}

TEST(Accuracy, CountsAndSumsAreUnbiasedAndEveryIntervalCovers) {
  const BoundedColumn x = {"x", 2, 10};
  const BoundedColumn y = {"y", -5, 1};
  const Rational delta(1, 1000);
  const std::vector<QuerySpec> settings = {{.epsilon = 1},
                                           {.epsilon = 5},
                                           {.epsilon = 2, .rows_per_group = 3},
                                           {.epsilon = 8, .groups_per_person = 20},
                                           {.epsilon = 3, .delta = delta, .groups_per_person = 5}};
  for (QuerySpec spec : settings) {
    for (const int people : {0, 300}) {
      spec.count = true;
      spec.sums = {x, y};
      spec.means = {x};
      const Trials trials(spec, 20, people, {4, -1}, 500);
      SCOPED_TRACE(Concat(trials.mechanism, ", ", people, " people"));
      const std::vector<double> truths = {1.0 * people, 4.0 * people, -1.0 * people, 4};
      for (size_t figure = 0; figure < (people == 0 ? 3 : 4); ++figure) {
        const double truth = truths[figure];
        EXPECT_GT(trials.Coverage(figure, truth), 0.93) << figure;
        EXPECT_LT(trials.Coverage(figure, truth), 0.99) << figure;
        if (figure == 3) continue;
        EXPECT_LT(std::abs(trials.Bias(figure, truth)),
                  0.07 * std::sqrt(trials.SquaredError(figure, truth)));
      }
    }
  }
}

}  // namespace
}  // namespace optnoise
