// Joint noise against its defining density, which the sampler does not use.
#include <set>

#include "optnoise/lib/noise/internal/joint/eulerian.h"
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
