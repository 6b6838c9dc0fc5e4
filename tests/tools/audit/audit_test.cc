// Every sample here is seeded.
#include "optnoise/tools/audit/audit.h"

#include <algorithm>
#include <boost/random/laplace_distribution.hpp>
#include <random>

#include "optnoise/lib/random/insecure_bits.h"
#include "optnoise/tests/support/status.h"
#include "optnoise/tools/audit/noise_cases.h"

namespace optnoise {
namespace {

class Audit : public testing::Test {
 protected:
  // Our own noise, on zeros and on `neighbour`.
  NeighbourSamples Draw(std::string_view family, double epsilon,
                        const std::vector<double>& neighbour, size_t draws) {
    const Mechanism<double> mechanism =
        Must(MakeMechanism(family, {.epsilon = epsilon, .sensitivity = Sensitivity::OneValue(1)}));
    NeighbourSamples samples = {
        std::vector<double>(draws * neighbour.size()), {}, neighbour.size()};
    for (size_t i = 0; i < samples.a.size(); ++i) samples.b.push_back(neighbour[i % samples.width]);
    EXPECT_TRUE(mechanism.InsecureAddNoise(absl::MakeSpan(samples.a), bits_).ok());
    EXPECT_TRUE(mechanism.InsecureAddNoise(absl::MakeSpan(samples.b), bits_).ok());
    return samples;
  }

  NeighbourSamples Coins(double rate_a, double rate_b, size_t draws) {
    NeighbourSamples samples;
    for (size_t i = 0; i < draws; ++i) {
      samples.a.push_back(std::bernoulli_distribution(rate_a)(engine_));
      samples.b.push_back(std::bernoulli_distribution(rate_b)(engine_));
    }
    return samples;
  }

  static double Bound(NeighbourSamples samples, double delta = 0, double risk = kAuditRisk) {
    return Must(AuditSamples(std::move(samples), delta, risk)).epsilon_lower_bound;
  }

  std::mt19937_64 engine_{1};
  InsecureBits<std::mt19937_64> bits_{std::mt19937_64(2)};
};

TEST_F(Audit, CatchesASumInDoublesByItsLowBits) {
  boost::random::laplace_distribution<double> noise(0, 1);
  NeighbourSamples samples;
  for (int i = 0; i < 20'000; ++i) {
    samples.a.push_back(0 + noise(engine_));
    samples.b.push_back(1 + noise(engine_));
  }
  for (const AuditFinding& finding : Must(AuditSamples(samples, 0)).findings) {
    if (finding.kind == "low-bits") {
      EXPECT_GT(finding.epsilon_lower_bound, 3);
    } else {
      EXPECT_LE(finding.epsilon_lower_bound, 1) << finding.event;
    }
  }
}

TEST_F(Audit, CatchesLaplaceNoiseATenthTooSmall) {
  EXPECT_THAT(Bound(Draw("laplace", 1 / 0.9, {1}, 100'000)),
              testing::AllOf(testing::Gt(1), testing::Le(1 / 0.9)));
}

TEST_F(Audit, CatchesIndependentStaircaseNoiseUnderAnL1Sensitivity) {
  EXPECT_THAT(Bound(Draw("plain-staircase", 1, {0.5, 0.5}, 100'000)),
              testing::AllOf(testing::Gt(1.5), testing::Le(2)));
  EXPECT_LE(Bound(Draw("laplace", 1, {0.5, 0.5}, 100'000)), 1);
}

TEST_F(Audit, CatchesNoiseThatTwoValuesShare) {
  const NeighbourSamples one = Draw("laplace", 1, {1}, 5000);
  NeighbourSamples two = {{}, {}, 2};
  for (size_t i = 0; i < one.a.size(); ++i) {
    two.a.insert(two.a.end(), {one.a[i], one.a[i]});
    two.b.insert(two.b.end(), {one.b[i], one.b[i] - 1});
  }
  EXPECT_GT(Bound(two), 4);
}

// The gap to epsilon falls with the root of the draws: the command's tests run the full 10^7.
TEST_F(Audit, ComesCloseToOurOwnEpsilon) {
  const Request request = {.epsilon = 1, .sensitivity = Sensitivity::OneValue(5)};
  for (const char* family : {"laplace", "staircase"}) {
    for (const AuditResult& result :
         {Must(AuditMechanism(Must(MakeMechanism<double>(family, request)), 150'000, bits_)),
          Must(AuditMechanism(Must(MakeMechanism<int64_t>(family, request)), 150'000, bits_))}) {
      EXPECT_THAT(result.epsilon_lower_bound, testing::AllOf(testing::Gt(0.9), testing::Le(1)));
    }
  }
}

TEST_F(Audit, PassesEveryFormOfNoise) {
  for (const NoiseCase& test : NoiseCases()) {
    const int64_t draws = 10'000 / test.request.dimension.value_or(1);
    const AuditResult result = Must(
        test.type == ValueType::kReal
            ? AuditMechanism(Must(MakeMechanism<double>(test.form, test.request)), draws, bits_)
            : AuditMechanism(Must(MakeMechanism<int64_t>(test.form, test.request)), draws, bits_));
    EXPECT_LE(result.epsilon_lower_bound, test.request.epsilon) << test.name;
  }
}

TEST_F(Audit, TakesAllReleasesAsOneDraw) {
  const Request request = {.epsilon = 2, .sensitivity = Sensitivity::OneValue(1), .releases = 2};
  EXPECT_THAT(Must(AuditMechanism(Must(MakeLaplace(request)), 30'000, bits_)).epsilon_lower_bound,
              testing::AllOf(testing::Gt(1.5), testing::Le(2)));
}

TEST_F(Audit, LooksBothWaysAndAllowsForDelta) {
  for (const NeighbourSamples& samples : {Coins(0, 0.05, 20'000), Coins(0.05, 0, 20'000)}) {
    EXPECT_GT(Bound(samples), 3);
    EXPECT_GT(Bound(samples, 0.025), 2);
    EXPECT_EQ(Bound(samples, 0.05), 0);
  }
}

TEST_F(Audit, GivesTheExactLimitsForDisjointSides) {
  const double least_rate = std::pow(kAuditRisk / 6, 1.0 / 500);
  const AuditResult result = Must(AuditSamples(Coins(0, 1, 1000), 0));
  EXPECT_NEAR(result.epsilon_lower_bound, std::log(least_rate / (1 - least_rate)), 1e-6);
  EXPECT_EQ(result.epsilon_lower_bound, result.epsilon_ceiling);
}

// Both sides have one distribution, so any bound above 0 is a false alarm. Choosing and measuring
// on the same draws would raise many.
TEST_F(Audit, KeepsItsConfidence) {
  constexpr int kRuns = 100;
  constexpr double kRisk = 0.1;
  int alarms = 0;
  for (int run = 0; run < kRuns; ++run)
    alarms += Bound(Draw("laplace", 1, {0}, 1000), 0, kRisk) > 0;
  EXPECT_LE(alarms, kRuns * kRisk);
}

TEST_F(Audit, IsNotMisledBySortedSamples) {
  NeighbourSamples samples = Draw("laplace", 1, {1}, 50'000);
  std::sort(samples.a.begin(), samples.a.end());
  std::sort(samples.b.rbegin(), samples.b.rend());
  EXPECT_THAT(Bound(samples), testing::AllOf(testing::Gt(0.8), testing::Le(1)));
}

TEST_F(Audit, IsNotMisledByOneSeedOnBothInputs) {
  NeighbourSamples samples = Draw("laplace", 1, std::vector<double>(64), 2000);
  samples.b = samples.a;
  EXPECT_EQ(Bound(samples), 0);
}

TEST_F(Audit, TakesTheLargestDoubles) {
  NeighbourSamples samples = Coins(0.5, 0.5, 2000);
  samples.width = 2;
  for (double& value : samples.a) value = (value - 0.5) * 2 * 1.7e308;
  for (double& value : samples.b) value = (value - 0.5) * 2 * 1.7e308;
  EXPECT_EQ(Bound(samples), 0);
}

TEST_F(Audit, RefusesBadSamples) {
  const auto refusal = [](NeighbourSamples samples, double delta = 0) {
    return std::string(AuditSamples(std::move(samples), delta).status().message());
  };
  using testing::HasSubstr;
  const std::vector<double> zeros(100);
  EXPECT_THAT(refusal(Coins(0, 1, 99)), HasSubstr("at least 100 draws"));
  EXPECT_THAT(refusal({zeros, std::vector<double>(101)}), HasSubstr("same whole number"));
  EXPECT_THAT(refusal({zeros, zeros, 0}), HasSubstr("values a draw"));
  EXPECT_THAT(refusal({zeros, std::vector<double>(100, NAN)}), HasSubstr("NaN"));
  EXPECT_THAT(refusal({zeros, zeros}, 1), HasSubstr("delta"));
}

}  // namespace
}  // namespace optnoise
