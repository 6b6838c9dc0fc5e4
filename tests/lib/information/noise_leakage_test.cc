#include "optnoise/lib/information/noise_leakage.h"

#include "optnoise/lib/information/event_leakage.h"
#include "optnoise/lib/noise/internal/scalar/laplace.h"
#include "optnoise/lib/noise/internal/scalar/staircase.h"
#include "optnoise/mechanisms/additive/mechanism.h"
#include "optnoise/tests/lib/information/random_tables.h"

namespace optnoise {
namespace {

using internal::LaplaceNoise;
using internal::StaircaseNoise;

// Between 0 and 1 a staircase's likelihood ratio is e^epsilon, 1 or e^-epsilon, so it is a flipped
// bit that is sometimes erased.
TEST(NoiseLeakage, StaircaseIsAFlipWithErasures) {
  for (const double epsilon : {0.01, 1.0, 4.0, 30.0}) {
    for (const double gamma : {1e-6, 0.12, 0.5, 0.8}) {
      const double b = std::exp(-epsilon);
      const double height = (1 - b) / (2 * (gamma + b * (1 - gamma)));
      const double erased = height * (gamma < 0.5 ? b * (1 - 2 * gamma) : 2 * gamma - 1);
      const ErrorDistribution error(std::make_shared<StaircaseNoise>(epsilon, 1, gamma), false);
      const Leakage leakage = Must(MeasureLeakage(FairBit(), {0, 1}, error));
      EXPECT_NEAR(leakage.mutual_information, (1 - erased) * (1 - BitEntropy(b / (1 + b))), 1e-8);
      EXPECT_NEAR(leakage.best_guess_success, (1 - erased) / (1 + b) + erased / 2, 1e-8);
    }
  }
}

// The densities are constant between the edges of all the steps, so those cells are exact.
TEST(NoiseLeakage, ManyValuesUnderAStaircase) {
  constexpr double kGamma = 0.43;
  std::vector<double> values(16);
  for (size_t i = 0; i < values.size(); ++i) values[i] = 0.37 * static_cast<double>(i);
  for (const double epsilon : {0.05, 0.3, 5.0}) {
    std::vector<double> edges;
    for (int step = 0; step < 30 / epsilon; ++step) {
      for (const double value : values) {
        edges.insert(edges.end(), {value - step - kGamma, value + step + kGamma});
      }
    }
    std::sort(edges.begin(), edges.end());
    std::vector<std::vector<double>> rows;
    for (const double value : values) {
      std::vector<double> weights(edges.size());
      for (size_t i = 1; i < edges.size(); ++i) {
        const double size = std::abs((edges[i - 1] + edges[i]) / 2 - value);
        weights[i] = (edges[i] - edges[i - 1]) * std::exp(-epsilon * std::floor(size + 1 - kGamma));
      }
      rows.push_back(Must(Distribution::FromWeights(weights)).probabilities());
    }
    const Distribution prior = Must(Distribution::Uniform(16));
    const ErrorDistribution error(std::make_shared<StaircaseNoise>(epsilon, 1, kGamma), false);
    EXPECT_NEAR(Must(MeasureLeakage(prior, values, error)).mutual_information,
                Must(MutualInformation(prior, Must(Channel::Make(rows)))), 1e-6);
  }
}

TEST(NoiseLeakage, IntegerNoiseMatchesItsChannel) {
  const ErrorDistribution error(std::make_shared<StaircaseNoise>(StaircaseNoise::Geometric(0.7)),
                                true);
  const std::vector<double> values = {3, 4, 9};
  std::vector<std::vector<double>> rows(3);
  for (size_t i = 0; i < 3; ++i) {
    for (int output = -80; output < 90; ++output) {
      rows[i].push_back(std::tanh(0.35) * std::exp(-0.7 * std::abs(output - values[i])));
    }
  }
  const Distribution prior = Must(Distribution::Make({0.2, 0.5, 0.3}));
  EXPECT_NEAR(Must(MeasureLeakage(prior, values, error)).mutual_information,
              Must(MutualInformation(prior, Must(Channel::Make(rows)))), 1e-10);
  EXPECT_TRUE(FailsWith(MeasureLeakage(FairBit(), {0, 0.5}, error), "whole"));
  EXPECT_TRUE(FailsWith(MeasureLeakage(FairBit(), {0, NAN}, error), "finite"));
  EXPECT_TRUE(FailsWith(MeasureLeakage(FairBit(), values, error), "prior"));
}

TEST(NoiseLeakage, FarValuesAreToldApartAndEqualOnesAreNot) {
  const ErrorDistribution error(std::make_shared<LaplaceNoise>(1), false);
  const Distribution prior = Must(Distribution::Uniform(4));
  EXPECT_NEAR(Must(MeasureLeakage(prior, {0, 0, 1e9, -1e9}, error)).mutual_information, 1.5, 1e-9);
}

TEST(NoiseLeakage, TakesAnyMechanism) {
  const Request request = {.epsilon = 4, .sensitivity = Sensitivity::OneValue(100)};
  const auto bits = [](const auto& mechanism) {
    return Must(MeasureLeakage(FairBit(), {0, 100}, Must(mechanism).error())).mutual_information;
  };
  EXPECT_NEAR(bits(MakeLaplace(request)),
              Must(MeasureEventLeakage("laplace:scale=0.25")).mutual_information, 1e-8);
  // Less noise at one epsilon leaks more, though never more than randomized response.
  const double most = 1 - BitEntropy(1 / (1 + std::exp(4)));
  for (const double staircase :
       {bits(MakeStaircase(request)), bits(MakeStaircase<int64_t>(request))}) {
    EXPECT_GT(staircase, bits(MakeLaplace(request)) + 0.05);
    EXPECT_LT(staircase, most);
  }
}

TEST(EventLeakage, RepeatedResponseMatchesItsChannel) {
  const Channel once = Must(Channel::Make({{.5, .25, .25}, {.25, .5, .25}, {.25, .25, .5}}));
  const Channel thrice = Must(SideBySide(Must(SideBySide(once, once)), once));
  const Distribution prior = Must(Distribution::Make({0.2, 0.5, 0.3}));
  const Leakage leakage =
      Must(MeasureEventLeakage("response:epsilon=0.6931471805599453,categories=3,count=3", prior));
  EXPECT_NEAR(leakage.mutual_information, Must(MutualInformation(prior, thrice)), 1e-13);
  EXPECT_NEAR(leakage.best_guess_success, Must(MeasureLeakage(prior, thrice)).best_guess_success,
              1e-13);
}

TEST(EventLeakage, NamesWhatIsWrong) {
  EXPECT_TRUE(FailsWith(MeasureEventLeakage(" GDP:mu=1"), "guarantee"));
  EXPECT_TRUE(FailsWith(MeasureEventLeakage("dp:epsilon=1,delta=0"), "guarantee"));
  EXPECT_TRUE(
      FailsWith(MeasureEventLeakage("response:epsilon=1,categories=3", FairBit()), "prior"));
  EXPECT_TRUE(FailsWith(MeasureEventLeakage("response:epsilon=1,categories=50,count=50"), "many"));
}

}  // namespace
}  // namespace optnoise
