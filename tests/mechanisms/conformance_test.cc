#include "optnoise/tests/mechanisms/conformance.h"

#include <set>

#include "optnoise/lib/noise/distributions.h"
#include "optnoise/lib/noise/internal/noise.h"
#include "optnoise/tests/mechanisms/conformance_joint.h"
#include "optnoise/tools/audit/noise_cases.h"

namespace optnoise {
namespace {

Subject SubjectOf(const NoiseCase& test) {
  if (test.type == ValueType::kReal) return SubjectOf(Must(MakeMechanism(test.form, test.request)));
  return SubjectOf(Must(MakeMechanism<int64_t>(test.form, test.request)));
}

// K-norm noise is planned only for rows that are too long for the other suites.
std::vector<NoiseCase> ConformanceCases() {
  constexpr int64_t kLong = 1025;
  std::vector<NoiseCase> cases = NoiseCases();
  cases.push_back(
      {"k_norm",
       "k-norm",
       {.epsilon = 2, .sensitivity = Sensitivity::Values(kLong, 1), .dimension = kLong}});
  return cases;
}

class Conformance : public testing::TestWithParam<NoiseCase> {};

TEST_P(Conformance, DrawsWhatItReports) { EXPECT_TRUE(DrawsWhatItReports(SubjectOf(GetParam()))); }
TEST_P(Conformance, StaysOnOneGrid) { EXPECT_TRUE(StaysOnOneGrid(SubjectOf(GetParam()))); }

TEST_P(Conformance, KeepsItsPromise) {
  const Subject subject = SubjectOf(GetParam());
  EXPECT_THAT(GetParam().form, testing::EndsWith(subject.plan.mechanism));
  EXPECT_TRUE(KeepsItsPromise(subject));
}

TEST_P(Conformance, DescribesItselfTruthfully) {
  const Subject subject = SubjectOf(GetParam());
  EXPECT_TRUE(DescribesItselfTruthfully(subject.plan));
  if (subject.plan.noise->independent()) return;
  EXPECT_TRUE(ResistsAttacksOnRows(subject));
  if (subject.plan.type == ValueType::kReal && subject.plan.parameter("norm")) {
    EXPECT_TRUE(HasTheDensityOfItsGuarantee(subject));
  }
}

TEST_P(Conformance, ReportsOneConsistentDistribution) {
  const ErrorDistribution error = SubjectOf(GetParam()).plan.error();
  for (const double probability : {1e-6, 0.02, 0.3, 0.6, 0.975}) {
    const double at = error.Quantile(probability);
    if (error.on_whole_numbers()) {
      EXPECT_GE(error.Cdf(at), probability);
      EXPECT_LT(error.Cdf(at - 1), probability);
      EXPECT_NEAR(error.Density(at), error.Cdf(at) - error.Cdf(at - 1), 1e-12);
    } else {
      const double near = error.integer() ? std::round(at) : at;
      const double half = std::abs(at) * 1e-5;
      EXPECT_NEAR(error.Cdf(at) / probability, 1, 1e-6);
      EXPECT_NEAR(
          (error.Cdf(near + half) - error.Cdf(near - half)) / (2 * half) / error.Density(near), 1,
          1e-3);
    }
  }
  EXPECT_LE(error.Tail(error.ErrorBar()), 0.05);
  EXPECT_LE(1 - std::pow(1 - error.Tail(error.ErrorBar(0.9, 50)), 50), 0.1);
}

INSTANTIATE_TEST_SUITE_P(EveryForm, Conformance, testing::ValuesIn(ConformanceCases()),
                         [](const auto& test) { return test.param.name; });

TEST(ConformanceSuite, CoversEveryForm) {
  std::set<std::string> covered = {"best"};
  for (const NoiseCase& test : ConformanceCases()) covered.insert(test.form);
  for (const std::string_view name : FamilyNames()) {
    EXPECT_TRUE(covered.contains(std::string(name))) << name;
  }
}

TEST(ConformanceSuite, CatchesBrokenMechanisms) {
  const Sensitivity one = Sensitivity::OneValue(1);
  const Subject sound = SubjectOf(Must(MakeLaplace({1, 0, one})));

  Subject too_little_noise = SubjectOf(Must(MakeLaplace({1.1, 0, one})));
  too_little_noise.plan.epsilon = 1;
  EXPECT_FALSE(KeepsItsPromise(too_little_noise));
  too_little_noise.plan = sound.plan;
  EXPECT_FALSE(DrawsWhatItReports(too_little_noise));

  Subject cut_too_early = SubjectOf(Must(MakeStaircase({1, 0.0102, one})));
  cut_too_early.plan.delta = 0.01;
  EXPECT_FALSE(KeepsItsPromise(cut_too_early));

  const Subject summed_in_doubles = {sound.plan, [](double input, size_t rows) {
                                       std::mt19937_64 engine(1);
                                       std::vector<double> values(rows, input);
                                       for (double& value : values)
                                         value += LaplaceDistribution()(engine);
                                       return values;
                                     }};
  EXPECT_TRUE(DrawsWhatItReports(summed_in_doubles));
  EXPECT_FALSE(StaysOnOneGrid(summed_in_doubles));
}

TEST(ConformanceSuite, CatchesShapedNoiseThatIsATwentiethTooNarrow) {
  const Request request = {
      .epsilon = 4, .delta = 1e-6, .sensitivity = Sensitivity::OneValue(1), .releases = 16};
  Subject narrow = SubjectOf(Must(MakeMechanism("shaped", request)));
  narrow.plan.request.sensitivity = Sensitivity::OneValue(1.05);
  EXPECT_FALSE(KeepsItsPromise(narrow));
  EXPECT_FALSE(DescribesItselfTruthfully(narrow.plan));
}

TEST(ConformanceSuite, CatchesBrokenJointNoise) {
  for (const int64_t dimension : {3, 1025}) {
    const Sensitivity cube = Sensitivity::Values(dimension, 1);
    const Subject sound =
        SubjectOf(Must(MakeBest({.epsilon = 1, .sensitivity = cube, .dimension = dimension})));
    Subject understated = sound;
    understated.plan.guarantee = Guarantee::Dp(0.9);
    EXPECT_FALSE(HasTheDensityOfItsGuarantee(understated));

    // Every value has the right distribution, but all in a row are the same.
    Subject tied = sound;
    tied.release = [&](double input, size_t rows) {
      std::vector<double> noisy = sound.release(input, rows);
      for (size_t i = 0; i < noisy.size(); ++i) noisy[i] = noisy[i - i % dimension];
      return noisy;
    };
    EXPECT_TRUE(DrawsWhatItReports(tied));
    EXPECT_FALSE(ResistsAttacksOnRows(tied));
  }
}

}  // namespace
}  // namespace optnoise
