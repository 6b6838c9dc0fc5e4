// Joint noise against its defining density, which the sampler does not use.
#include <set>

#include "optnoise/lib/noise/internal/joint/eulerian.h"
#include "optnoise/tests/mechanisms/conformance.h"

namespace optnoise {
namespace {

using internal::EulerianTails;
using internal::Interval;

double Norm(absl::Span<const double> point, double order) {
  double norm = 0;
  for (const double x : point) {
    norm = std::isinf(order) ? std::max(norm, std::abs(x)) : norm + std::pow(std::abs(x), order);
  }
  return std::isinf(order) ? norm : std::pow(norm, 1 / order);
}

// P(norm <= r) under the density exp(-epsilon floor(norm + 1 - gamma)), shell by shell.
double StaircaseNormCdf(double r, double epsilon, double gamma, double dimension) {
  double below = 0;
  double all = 0;
  for (int k = 0; k < 40 + 20 * dimension / epsilon; ++k) {
    const double inner = std::max(0.0, k - 1 + gamma);
    const auto shell = [&](double outer) {
      return std::exp(-epsilon * k) * (std::pow(outer, dimension) - std::pow(inner, dimension));
    };
    all += shell(k + gamma);
    below += shell(std::clamp(r, inner, k + gamma));
  }
  return below / all;
}

// A random change that one person could make: on the boundary half of the time.
std::vector<double> RandomShift(const Sensitivity& sensitivity, size_t dimension,
                                std::mt19937_64& engine) {
  std::vector<double> shift(dimension);
  std::uniform_real_distribution<double> unit(-1, 1);
  const bool extreme = engine() % 2 == 0;
  const bool by_value = sensitivity.shape() == Sensitivity::Shape::kValues;
  for (size_t i = 0; i < (by_value ? sensitivity.count() : dimension); ++i) {
    shift[i] = by_value && extreme ? std::copysign(1.0, unit(engine)) : unit(engine);
  }
  std::shuffle(shift.begin(), shift.end(), engine);
  double scale = sensitivity.bound() * (1 - 1e-12);
  if (!by_value) {
    scale *= (extreme ? 1 : unit(engine)) /
             Norm(shift, sensitivity.shape() == Sensitivity::Shape::kL1 ? 1 : 2);
  }
  for (double& x : shift) x *= scale;
  return shift;
}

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
    const double order = *subject.plan.parameter("norm");
    const double radius = *subject.plan.parameter("radius");
    const double gamma = *subject.plan.parameter("gamma");
    norms_seen.insert(order);
    const auto log_density = [&](absl::Span<const double> point) {
      return -request.epsilon * std::floor(Norm(point, order) / radius + 1 - gamma);
    };
    const std::vector<double> noise = subject.release(0, 20'000);
    std::vector<double> norms;
    for (size_t row = 0; row < noise.size(); row += dimension) {
      const auto point = absl::MakeConstSpan(noise).subspan(row, dimension);
      norms.push_back(Norm(point, order) / radius);
      if (row > 500 * point.size()) continue;
      std::vector<double> moved = RandomShift(request.sensitivity, dimension, engine);
      for (size_t i = 0; i < moved.size(); ++i) moved[i] += point[i];
      ASSERT_LE(std::abs(log_density(point) - log_density(moved)), request.epsilon * (1 + 1e-12));
    }
    EXPECT_TRUE(FollowsCdf(norms, [&](double r) {
      return StaircaseNormCdf(r, request.epsilon, gamma, static_cast<double>(dimension));
    })) << trial;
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
