#include "optnoise/lib/noise/internal/joint/hourglass.h"

#include <boost/math/distributions/chi_squared.hpp>
#include <boost/random/mersenne_twister.hpp>
#include <map>

#include "optnoise/lib/random/insecure_bits.h"
#include "optnoise/lib/sampling/internal/fallback.h"
#include "optnoise/lib/sampling/internal/sampler.h"
#include "optnoise/tests/support/status.h"

namespace optnoise::internal {
namespace {

constexpr Grid kHourglassGrid = {-24};

// Pairs of noise on the sum and on the count.
std::vector<double> DrawHourglass(const HourglassNoise& noise, size_t draws) {
  InsecureBits bits(boost::random::mt19937_64(6));
  std::vector<double> pairs(2 * draws);
  Must(Sampler(noise.InCells(kHourglassGrid), {{kHourglassGrid}, {}})
           .AddNoise(absl::MakeSpan(pairs), &bits));
  return pairs;
}

// The density is proportional to e^(-epsilon * this).
double HourglassLevel(double sum, double count, double gamma) {
  const double band = std::copysign(std::floor(std::abs(sum) + 1 - gamma), sum);
  return std::abs(band) + std::abs(count - band);
}

TEST(Hourglass, OneRowChangesTheDensityByOneLevelAtMost) {
  for (const double gamma : {0.03125, 0.375, 0.5, 0.875}) {
    for (int place = -256; place < 256; ++place) {
      for (int count = -5; count <= 5; ++count) {
        for (int row = 0; row <= 16; ++row) {
          const double sum = (place + 0.5) / 64;
          ASSERT_LE(std::abs(HourglassLevel(sum + row / 16.0, count + 1, gamma) -
                             HourglassLevel(sum, count, gamma)),
                    1);
        }
      }
    }
  }
}

// Seeded. The cells are eighths of a step, on each of which the density is constant.
TEST(Hourglass, DrawsFollowThatDensity) {
  constexpr size_t kDraws = 400'000;
  for (const auto& [epsilon, gamma] : {std::pair(1.0, 0.375), {3.0, 0.25}, {0.5, 0.875}}) {
    const std::vector<double> pairs = DrawHourglass({epsilon, gamma}, kDraws);
    std::map<std::pair<double, double>, double> seen;
    for (size_t i = 0; i < pairs.size(); i += 2) {
      ASSERT_EQ(pairs[i + 1], std::floor(pairs[i + 1]));
      ++seen[{std::floor(pairs[i] * 8), pairs[i + 1]}];
    }
    std::map<std::pair<double, double>, double> weights;
    double total = 0;
    for (int cell = -400; cell < 400; ++cell) {
      for (int count = -90; count <= 90; ++count) {
        const double weight = std::exp(-epsilon * HourglassLevel((cell + 0.5) / 8, count, gamma));
        if (weight > 1e-6) weights[{cell, count}] = weight;
        total += weight;
      }
    }
    double statistic = 0;
    int cells = 0;
    for (const auto& [cell, weight] : weights) {
      const double expected = kDraws * weight / total;
      if (expected < 20) continue;
      statistic += std::pow(seen[cell] - expected, 2) / expected;
      ++cells;
    }
    EXPECT_LT(statistic, quantile(boost::math::chi_squared(cells), 0.9999)) << epsilon;
  }
}

TEST(Hourglass, VarianceIsThatOfTheDraws) {
  const HourglassNoise noise(1.5, 0.8);  // Not the best gamma, so the two sums are correlated.
  const std::vector<double> pairs = DrawHourglass(noise, 400'000);
  for (const auto& [on_sum, on_count] : {std::pair(1.0, 0.0), {0, 1}, {1, -0.5}, {-1, 1}, {2, 3}}) {
    double squares = 0;
    for (size_t i = 0; i < pairs.size(); i += 2) {
      squares += std::pow(on_sum * pairs[i] + on_count * pairs[i + 1], 2);
    }
    EXPECT_NEAR(squares / 400'000 / noise.Variance(on_sum, on_count), 1, 0.02);
  }
}

TEST(Hourglass, TheTwoSumsAreUncorrelatedAtTheBestGamma) {
  const HourglassNoise noise(1, 0.4167374349);
  for (const double u : {0.0, 0.2, 0.5, 1.0}) {
    EXPECT_NEAR(noise.Variance(1, -u), (u * u + (1 - u) * (1 - u)) * 1.918103531, 1e-7);
  }
}

TEST(Hourglass, TheFallbackAgreesWithTheFilter) {
  const Transform transform = HourglassNoise(1, 0.4).InCells(kHourglassGrid);
  const Sampler sampler(transform, {{kHourglassGrid}, {}});
  for (uint64_t seed = 0; seed < 200; ++seed) {
    InsecureBits bits{boost::random::mt19937_64(seed)};
    std::array<double, 2> filtered = {0.3, 7};
    Must(sampler.AddNoise(absl::MakeSpan(filtered), &bits));
    InsecureBits same{boost::random::mt19937_64(seed)};
    std::array<uint64_t, 3 * kGroup> words{};
    Must(same.Fill(absl::MakeSpan(words)));
    RefinedDraw draw({words[0], words[kGroup], words[2 * kGroup]});
    EXPECT_EQ(Must(draw.Real(transform, 0, 1, kHourglassGrid, ToRational(0.3), same)), filtered[0]);
    EXPECT_EQ(Must(draw.Real(transform, 1, 1, {}, 7, same)), filtered[1]);
  }
}

}  // namespace
}  // namespace optnoise::internal
