#include "optnoise/mechanisms/additive/mechanism.h"

#include <numeric>

#include "optnoise/lib/sampling/internal/fallback.h"
#include "optnoise/tests/mechanisms/conformance.h"

namespace optnoise {
namespace {

using internal::kInfinity;

using internal::FallbacksOnThisThread;

const Sensitivity kOne = Sensitivity::OneValue(1);

template <class T>
std::vector<T> SeededReleases(const Mechanism<T>& mechanism, T value, size_t count) {
  std::vector<T> values(count, value);
  InsecureBits bits(std::mt19937_64(2));
  Must(mechanism.InsecureAddNoise(absl::MakeSpan(values), bits));
  return values;
}

TEST(IntegerMechanism, KeepsLargeValuesExact) {
  const int64_t value = (int64_t{1} << 60) + 128;
  const auto noisy = SeededReleases(Must(MakeLaplace<int64_t>({1, 0, kOne})), value, 1'000'000);
  EXPECT_NEAR(std::count(noisy.begin(), noisy.end(), value), 462'117, 2000);
}

TEST(IntegerMechanism, SaturatesAtBothEnds) {
  for (const double sensitivity : {1.0, 1e12}) {
    const auto mechanism = Must(MakeBest<int64_t>({1, 0, Sensitivity::OneValue(sensitivity)}));
    for (const int64_t end : {INT64_MAX, INT64_MIN}) {
      const std::vector<int64_t> noisy = SeededReleases(mechanism, end, 1000);
      EXPECT_GT(std::count(noisy.begin(), noisy.end(), end), 400);
      for (const int64_t value : noisy) ASSERT_GT(value / (end / 2), 0);
      EXPECT_GT(Must(mechanism.AddNoise(end)) / (end / 2), 0);
    }
  }
}

TEST(IntegerMechanism, WideNoiseFillsItsLowBitsWithoutTheFallback) {
  const auto mechanism = Must(MakeStaircase<int64_t>({1, 0, Sensitivity::OneValue(1e15)}));
  const uint64_t before = FallbacksOnThisThread();
  std::array<int, 8> residues{};
  for (const int64_t noisy : SeededReleases<int64_t>(mechanism, 5, 80'000)) ++residues[noisy & 7];
  for (const int count : residues) EXPECT_NEAR(count, 10'000, 500);
  EXPECT_EQ(FallbacksOnThisThread(), before);
}

TEST(IntegerMechanism, RefusesFractions) {
  const auto mechanism = Must(MakeLaplace<int64_t>({500, 0, kOne}));
  EXPECT_EQ(Must(mechanism.AddNoise(Must(ExactValue::FromDecimal("1e+05")))), 100'000);
  EXPECT_TRUE(FailsWith(mechanism.AddNoise(Rational(1, 2)), "whole numbers"));
}

// The secure bits, through single calls: FollowsCdf raises a false alarm with chance 1e-10.
TEST(Mechanism, SingleCallsFollowTheReportedDistribution) {
  const auto real = Must(MakeGaussian({1, 1e-5, kOne}));
  const auto integer = Must(MakeStaircase<int64_t>({2, 0, Sensitivity::OneValue(7)}));
  std::vector<double> reals(100'000);
  std::vector<double> integers(100'000);
  for (double& error : reals) error = Must(real.AddNoise(0.1)) - 0.1;
  for (double& error : integers) error = static_cast<double>(Must(integer.AddNoise(3)) - 3);
  EXPECT_TRUE(FollowsCdf(reals, [&](double x) { return real.error().Cdf(x); }));
  EXPECT_TRUE(FollowsCdf(integers, [&](double x) { return integer.error().Cdf(x); }));
}

TEST(Mechanism, NeighbouringGaussianValuesAreIndependent) {
  const auto mechanism = Must(MakeGaussian({1, 1e-5, kOne}));
  const std::vector<double> noise = SeededReleases(mechanism, 0.0, 200'000);
  std::vector<double> rotated;
  for (size_t i = 0; i < noise.size(); i += 2)
    rotated.push_back(0.8 * noise[i] + 0.6 * noise[i + 1]);
  EXPECT_TRUE(FollowsCdf(rotated, [&](double x) { return mechanism.error().Cdf(x); }));
}

TEST(Mechanism, LeavesValuesUntouchedOnBadInput) {
  const auto mechanism = Must(MakeBest({1, 0, kOne}));
  Must(mechanism.AddNoise(0.0));
  for (const double bad : {std::nan(""), kInfinity, -kInfinity}) {
    EXPECT_TRUE(FailsWith(mechanism.AddNoise(bad), "NaN or infinite"));
    for (const size_t at : {0, 9, 1002}) {
      std::vector<double> values(1003, 5);
      values[at] = bad;
      EXPECT_TRUE(FailsWith(mechanism.AddNoise(absl::MakeSpan(values)), "NaN or infinite"));
      EXPECT_EQ(std::count(values.begin(), values.end(), 5), 1002);
    }
  }
  Must(mechanism.AddNoise(absl::Span<double>()));
}

TEST(Mechanism, RefusesEveryLengthButItsDimension) {
  for (const char* family : {"laplace", "staircase"}) {
    const auto mechanism = Must(
        MakeMechanism(family, {.epsilon = 1, .sensitivity = Sensitivity::L2(1), .dimension = 3}));
    std::vector<double> values(6);
    EXPECT_TRUE(FailsWith(mechanism.AddNoise(1.0), "dimension of 3"));
    EXPECT_TRUE(FailsWith(mechanism.AddNoise(absl::MakeSpan(values)), "dimension of 3"));
    EXPECT_TRUE(FailsWith(mechanism.AddNoiseToRows({values.data(), 5}), "dimension of 3"));
    Must(mechanism.AddNoiseToRows(absl::MakeSpan(values)));

    ReleaseInParts parts(mechanism);
    EXPECT_EQ(parts.AddNoise({values.data(), 2}).ok(), mechanism.plan().mechanism == "laplace");
    EXPECT_TRUE(FailsWith(parts.AddNoise({values.data(), 2}), "dimension of 3"));
  }
}

TEST(Mechanism, WorksInEveryCornerOfTheRange) {
  for (const char* family : {"laplace", "staircase", "gaussian", "truncated-laplace", "best"}) {
    for (const double epsilon : {1e-9, 1e-3, 60.0, 500.0}) {
      for (const double bound : {1e-100, 1.0, 1e100}) {
        for (const double delta : {1e-300, 0.9}) {
          const Request request = {epsilon, delta, Sensitivity::OneValue(bound), Loss::Absolute()};
          const auto mechanism = Must(MakeMechanism(family, request));
          const double bar = mechanism.error().ErrorBar(1 - 1e-9);
          EXPECT_TRUE(bar > 0 && std::isfinite(bar));
          for (const double noisy : SeededReleases(mechanism, 0.0, 8)) {
            ASSERT_LE(std::abs(noisy), bar)
                << family << ' ' << epsilon << ' ' << bound << ' ' << delta;
          }
          const auto whole = MakeMechanism<int64_t>(family, request);
          if (bound == 1) Must(Must(whole).AddNoise(1));
          // Noise for the greatest sensitivity fits only if it is next to never far from 0.
          if (bound > 1 && epsilon < 1) {
            EXPECT_TRUE(FailsWith(whole, "64-bit"));
          }
        }
      }
    }
  }
}

}  // namespace
}  // namespace optnoise
