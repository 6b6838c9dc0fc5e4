// Joint noise against its defining density, which the sampler does not use.
#include <numeric>
#include <set>

#include "optnoise/lib/noise/internal/staircase/eulerian.h"
#include "optnoise/tests/mechanisms/conformance_joint.h"

namespace optnoise {
namespace {

using internal::EulerianTails;
using internal::Interval;

TEST(JointNoise, HasTheStaircaseDensityAndItsEpsilonAtEveryShift) {
  std::mt19937_64 engine(3);
  std::set<double> norms_seen;
  for (int trial = 0; trial < 24; ++trial) {
    const auto dimension = static_cast<int64_t>(2 + engine() % 9);
    const double bound = 0.5 + static_cast<double>(engine() % 5);
    const std::array sensitivities = {
        Sensitivity::L1(bound), Sensitivity::L2(bound),
        Sensitivity::Values(static_cast<int64_t>(1 + engine() % dimension), bound)};
    const Request request = {.epsilon = 0.5 + static_cast<double>(engine() % 15),
                             .sensitivity = sensitivities[std::min(trial % 4, 2)],
                             .dimension = dimension};
    const Subject subject = SubjectOf(Must(MakeMechanism("joint-staircase", request)));
    norms_seen.insert(*subject.plan.parameter("norm"));
    EXPECT_TRUE(HasTheDensityOfItsGuarantee(subject)) << trial;
  }
  EXPECT_EQ(norms_seen.size(), 3);
}

TEST(JointNoise, ReportsItsVarianceInHighDimensions) {
  for (const int64_t dimension : {1024, 1025}) {
    const Subject subject =
        SubjectOf(Must(MakeBest({.epsilon = 40,
                                 .sensitivity = Sensitivity::Values(dimension, 1),
                                 .dimension = dimension})));
    EXPECT_EQ(subject.plan.mechanism, dimension == 1024 ? "joint-staircase" : "k-norm");
    const std::vector<double> noise = subject.release(0, 400);
    const double variance = std::pow(Norm(noise, 2), 2) / static_cast<double>(noise.size());
    const auto d = static_cast<double>(dimension);
    EXPECT_NEAR(subject.plan.expected_loss / ((d + 1) * (d + 2) / (3 * 40 * 40)), 1, 1e-4);
    EXPECT_NEAR(variance / subject.plan.expected_loss, 1, 0.02);
  }
}

// Compares statistics of the noise with those of points that are drawn by rejection from a box,
// and then stretched to the K-norm radius.
void ExpectKNormOf(const Subject& subject,
                   const std::function<double(absl::Span<const double>)>& norm) {
  const auto dimension = static_cast<size_t>(*subject.plan.request.dimension);
  constexpr size_t kRows = 30'000;
  std::mt19937_64 engine(4);
  std::uniform_real_distribution<double> unit(-1, 1);
  std::gamma_distribution<double> radius(static_cast<double>(dimension) + 1,
                                         1 / subject.plan.epsilon);
  std::vector<double> expected;
  for (std::vector<double> point(dimension); expected.size() < 4 * kRows * dimension;) {
    for (double& x : point) x = unit(engine);
    if (norm(point) > 1) continue;
    const double stretch = radius(engine);
    for (const double x : point) expected.push_back(x * stretch);
  }
  using Statistic = std::function<double(absl::Span<const double>)>;
  const std::vector<double> noise = subject.release(0, kRows);
  for (const Statistic& statistic : std::vector<Statistic>{
           norm, [&](auto x) { return x[0] / norm(x); }, [&](auto x) { return x.back() / norm(x); },
           [&](auto x) { return std::abs(x[0]) / (std::abs(x[1]) + norm(x)); },
           [&](auto x) { return (x[1] + x[2]) / norm(x); },
           [](auto x) { return Norm(x, 2) / Norm(x, 1); },
           [](auto x) { return Norm(x, HUGE_VAL) / Norm(x, 1); }}) {
    const auto over_rows = [&](absl::Span<const double> rows) {
      std::vector<double> values;
      for (size_t at = 0; at < rows.size(); at += dimension) {
        // Rounded, so that the grid does not move the mass that a facet puts on one value.
        values.push_back(std::round(1e3 * statistic(rows.subspan(at, dimension))));
      }
      return values;
    };
    std::vector<double> sorted = over_rows(expected);
    std::sort(sorted.begin(), sorted.end());
    EXPECT_TRUE(FollowsCdf(over_rows(noise), [&](double x) {
      return static_cast<double>(std::upper_bound(sorted.begin(), sorted.end(), x) -
                                 sorted.begin()) /
             (4 * kRows);
    }));
  }
}

TEST(JointNoise, IsUniformOnTheCutCube) {
  for (const auto& [changed, dimension] : {std::pair{2, 5}, {3, 6}}) {
    const Request request = {0.3, 0, Sensitivity::Values(changed, 1), {}, dimension};
    ExpectKNormOf(SubjectOf(Must(MakeMechanism("cut-cube", request))), [most = changed](auto x) {
      return std::max(Norm(x, HUGE_VAL), Norm(x, 1) / most);
    });
  }
}

TEST(JointNoise, IsUniformOnTheOneSidedCube) {
  const Request request = {
      .epsilon = 0.3, .sensitivity = Sensitivity::Values(4, 1), .dimension = 4, .only_adds = true};
  ExpectKNormOf(SubjectOf(Must(MakeMechanism("one-sided-cube", request))), [](auto x) {
    const auto [least, most] = std::minmax_element(x.begin(), x.end());
    return std::max(*most, 0.0) - std::min(*least, 0.0);
  });
}

TEST(JointNoise, DrawsTheVarianceOfAValueAndOfTheSum) {
  const auto some = [](int64_t changed, int64_t values, double delta, bool only_adds) {
    return Request{.epsilon = 1,
                   .delta = delta,
                   .sensitivity = Sensitivity::Values(changed, 1),
                   .dimension = values,
                   .only_adds = only_adds};
  };
  for (const auto& [request, form] : {std::pair{some(50, 50, 0, true), "shared-cube"},
                                      {some(60, 90, 1e-3, true), "shared-gaussian"},
                                      {some(6, 6, 0, true), "one-sided-cube"},
                                      {some(21, 50, 0, false), "cut-cube"}}) {
    const Subject subject = SubjectOf(Must(MakeBest(request)));
    ASSERT_EQ(subject.plan.mechanism, form);
    constexpr size_t kRows = 20'000;
    const std::vector<double> noise = subject.release(0, kRows);
    double sums = 0;
    for (auto row = noise.begin(); row != noise.end(); row += *request.dimension) {
      sums += std::pow(std::accumulate(row, row + *request.dimension, 0.0), 2);
    }
    const ErrorDistribution error = subject.plan.error();
    EXPECT_NEAR(std::pow(Norm(noise, 2), 2) / static_cast<double>(noise.size()) / error.Variance(),
                1, 0.03)
        << form;
    EXPECT_NEAR(sums / kRows / error.VarianceOfSum(*request.dimension), 1, 0.06) << form;
    const double bar = error.ErrorBar(0.9);
    const auto within =
        std::count_if(noise.begin(), noise.end(), [&](double x) { return std::abs(x) <= bar; });
    EXPECT_NEAR(static_cast<double>(within) / static_cast<double>(noise.size()), 0.9, 0.005)
        << form;
  }
}

// The covariance is own^2 I + shared^2 J, whose inverse gives the mu of raising any j values.
TEST(JointNoise, SharedGaussianNoiseHidesEveryRiseAndNoMore) {
  for (const auto& [raised, values] : {std::pair{2, 2}, {2, 9}, {7, 9}, {30, 100}, {100, 100}}) {
    const NoisePlan plan =
        Must(PlanNoise("shared-gaussian", {.sensitivity = Sensitivity::Values(raised, 3),
                                           .dimension = values,
                                           .only_adds = true,
                                           .mu = 0.5}));
    const double shared = plan.error().SharedVariance();
    const double own = plan.error().Variance() - shared;
    double worst = 0;
    for (int j = 1; j <= raised; ++j) {
      worst = std::max(worst, 9 * (j - j * j * shared / (own + values * shared)) / own);
    }
    EXPECT_LE(worst, 0.25 * (1 + 1e-12));
    EXPECT_GT(worst, 0.25 * 0.94);
  }
}

// The density is the sum over the shared draw of the cube's, which depends on the greatest and the
// least value alone.
TEST(JointNoise, SharedCubeNoiseHidesEveryRise) {
  const Sensitivity sensitivity = Sensitivity::Values(4, 2);
  const Subject subject = SubjectOf(Must(MakeMechanism(
      "shared-cube",
      {.epsilon = 3, .sensitivity = sensitivity, .dimension = 4, .only_adds = true})));
  const double shared = *subject.plan.parameter("shared_epsilon");
  const auto density = [&](const std::vector<double>& point) {
    const auto [least, most] = std::minmax_element(point.begin(), point.end());
    double sum = 0;
    for (int k = -80; k <= 80; ++k) {
      const double steps = std::floor(std::max(*most - k, k - *least) + 1 - *subject.plan.gamma);
      sum += std::exp(-shared * std::abs(k) - (3 - shared) * steps);
    }
    return sum;
  };
  std::mt19937_64 engine(1);
  const std::vector<double> noise = subject.release(0, 1000);
  double worst = 0;
  for (auto row = noise.begin(); row != noise.end(); row += 4) {
    std::vector<double> moved = RandomShift(sensitivity, 4, engine);
    for (int i = 0; i < 4; ++i) moved[i] = row[i] + (moved[i] + 2) / 2;
    worst = std::max(worst, std::abs(std::log(density({row, row + 4}) / density(moved))));
  }
  EXPECT_LE(worst, 3 + 1e-9);
  EXPECT_GT(worst, 2.9);
}

TEST(JointNoise, RoughTableEnclosesTheExactOne) {
  for (const auto& [gamma, epsilon] : {std::pair{0.37, 2.0}, {1e-40, 300.0}, {1.0, 1e-6}}) {
    const std::vector<Interval> rough = EulerianTails(150, gamma, epsilon, 64);
    const std::vector<Interval> exact = EulerianTails(150, gamma, epsilon, 256);
    for (size_t j = 0; j < exact.size(); ++j) {
      ASSERT_FALSE(rough[j].CertainlyBelow(exact[j]) || exact[j].CertainlyBelow(rough[j]));
      ASSERT_LT(rough[j].Upper() - rough[j].Lower(), 1e-14);
    }
  }
}

TEST(JointNoise, GivesEachValueItsOwnScale) {
  const Request request = {
      .epsilon = 2, .sensitivity = Sensitivity::Values(2, 1), .scales = {1, 50'000}};
  const Subject real = SubjectOf(Must(MakeBest(request)));
  EXPECT_EQ(real.plan.mechanism, "joint-staircase");
  EXPECT_NEAR(real.plan.error(1).Variance() / real.plan.error(0).Variance(), 2.5e9, 1);
  EXPECT_TRUE(DrawsWhatItReports(real));
  EXPECT_TRUE(DrawsWhatItReports(SubjectOf(Must(MakeBest<int64_t>(request)))));
}

}  // namespace
}  // namespace optnoise
