#include "optnoise/lib/noise/distributions.h"

#include <boost/random/linear_congruential.hpp>
#include <boost/random/mersenne_twister.hpp>
#include <boost/random/variate_generator.hpp>
#include <sstream>

#include "optnoise/lib/noise/internal/scalar/gaussian.h"
#include "optnoise/lib/noise/internal/scalar/laplace.h"
#include "optnoise/lib/noise/internal/scalar/staircase.h"
#include "optnoise/lib/noise/internal/scalar/truncated.h"
#include "optnoise/tests/support/status.h"

namespace optnoise::internal {
namespace {

template <class Distribution>
void ExpectModelsTheConcept(const Distribution& distribution) {
  std::stringstream text;
  text << distribution;
  Distribution copy;
  EXPECT_NE(copy, distribution);
  text >> copy;
  copy.reset();
  EXPECT_EQ(copy, distribution);
  EXPECT_EQ(copy.max(), -copy.min());

  boost::random::minstd_rand first(3);
  boost::random::minstd_rand second(3);
  EXPECT_EQ(copy(first), Distribution()(second, distribution.param()));

  boost::random::variate_generator generator(boost::random::mt19937(1), distribution);
  double squares = 0;
  for (int i = 0; i < 200'000; ++i) squares += std::pow(generator(), 2);
  EXPECT_NEAR(squares / 200'000 / distribution.error().Variance(), 1, 0.03);
}

TEST(Distributions, ModelBoostsConcept) {
  ExpectModelsTheConcept(LaplaceDistribution(0.1));
  ExpectModelsTheConcept(GaussianDistribution(3));
  ExpectModelsTheConcept(StaircaseDistribution(2, 5, 1.0 / 3));
}

TEST(Noise, NumericalMeansMatchClosedForms) {
  const auto expect_match = [](const Noise& noise) {
    for (const double power : {1, 2}) {
      EXPECT_NEAR(noise.Mean(PowerCost(power), 0, kInfinity) / noise.Moment(power), 1, 1e-7);
      EXPECT_NEAR(noise.RoundedMean(PowerCost(power)) / noise.RoundedMoment(power), 1, 2e-6);
    }
  };
  expect_match(LaplaceNoise(100));
  expect_match(GaussianNoise(40));
  for (const double epsilon : {1e-9, 3e-3, 0.1, 5.0}) {
    expect_match(StaircaseNoise(epsilon, 1000, 0.3));
    expect_match(StaircaseNoise::Discrete(epsilon, 10, 4));
  }
}

TEST(TruncatedNoise, LeavesDeltaInTheLastStrip) {
  for (const double delta : {1e-12, 0.01, 0.5}) {
    const TruncatedNoise noise(std::make_shared<StaircaseNoise>(2, 3, 0.2), 2, delta);
    EXPECT_NEAR(noise.Tail(noise.HardBound() - 3) / 2 / delta, 1, 1e-8);
  }
}

}  // namespace
}  // namespace optnoise::internal
