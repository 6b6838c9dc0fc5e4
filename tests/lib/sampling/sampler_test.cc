#include "optnoise/lib/sampling/internal/sampler.h"

#include <cfenv>
#include <cfloat>
#include <random>

#include "optnoise/lib/noise/internal/scalar/gaussian.h"
#include "optnoise/lib/noise/internal/scalar/laplace.h"
#include "optnoise/lib/noise/internal/scalar/staircase.h"
#include "optnoise/lib/numbers/internal/flush_to_zero.h"
#include "optnoise/lib/random/insecure_bits.h"
#include "optnoise/lib/sampling/internal/targets.h"
#include "optnoise/tests/support/status.h"

namespace optnoise::internal {
namespace {

Sampler LaplaceOn(Grid grid, double scale = 1, double multiplier = 1) {
  return Sampler(LaplaceNoise(scale).InCells(grid), {{grid, multiplier}});
}

TEST(Sampler, RefusesANonFiniteValueAtAnyPlaceOnEveryTarget) {
  const Sampler sampler = LaplaceOn({-20});
  ForEachSimdTarget([&](const char* target) {
    std::vector<double> values(37, -DBL_MAX);
    for (double& value : values) {
      for (const double bad : {std::nan(""), kInfinity, -kInfinity}) {
        value = bad;
        EXPECT_FALSE(sampler.AddNoise(absl::MakeSpan(values)).ok()) << target;
      }
      value = DBL_MAX;
    }
    EXPECT_TRUE(sampler.AddNoise(absl::MakeSpan(values)).ok()) << target;
  });
}

template <class T>
std::vector<T> Seeded(const Sampler& sampler, std::vector<T> values) {
  InsecureBits bits(std::mt19937_64(9));
  Must(sampler.AddNoise(absl::MakeSpan(values), &bits));
  return values;
}

// The first call gets `first`, and later ones `rest`.
class ScriptedBits final : public BitSource {
 public:
  ScriptedBits(uint64_t first, uint64_t rest) : next_(first), rest_(rest) {}
  absl::Status Fill(absl::Span<uint64_t> words) override {
    std::fill(words.begin(), words.end(), std::exchange(next_, rest_));
    return absl::OkStatus();
  }

 private:
  uint64_t next_;
  uint64_t rest_;
};

TEST(Sampler, AppendsToTheSameBits) {
  // U = 2^-63 * 0.1000..., so the noise is 64 log 2, which 63 bits cannot show.
  ScriptedBits bits(0, uint64_t{1} << 63);
  double value = 0;
  Must(LaplaceOn({-20}).AddNoise({&value, 1}, &bits));
  EXPECT_NEAR(value, 64 * std::log(2.0), 0x1p-21);
}

TEST(Sampler, OutputsOfOneDrawShareAppendedBits) {
  // The radius is known only once bits are appended, and the angle is 45 degrees.
  class Bits final : public BitSource {
    absl::Status Fill(absl::Span<uint64_t> words) override {
      for (size_t i = 0; i < words.size(); ++i) {
        words[i] = first_ ? (i / kGroup % 2 == 0 ? 0 : uint64_t{1} << 62) : engine_();
      }
      first_ = false;
      return absl::OkStatus();
    }
    bool first_ = true;
    std::mt19937_64 engine_{1};
  } bits;
  std::vector<double> values(4);
  Must(Sampler(GaussianNoise(1).InCells({-20}), {{{-20}}}).AddNoise(absl::MakeSpan(values), &bits));
  EXPECT_GT(values[0], 6);
  EXPECT_EQ(values[0], values[1]);
  EXPECT_EQ(values[2], values[3]);
  EXPECT_NE(values[0], values[2]);
}

TEST(Sampler, StuckBitsFailAndReleaseNothing) {
  ScriptedBits bits(0, 0);
  std::vector<double> values = {3, 4};
  EXPECT_TRUE(FailsWith(LaplaceOn({-20}).AddNoise(absl::MakeSpan(values), &bits), "random"));
  EXPECT_THAT(values, testing::Each(0));
}

TEST(Sampler, ExtremeInputsNeedNoFallback) {
  const uint64_t before = FallbacksOnThisThread();
  const std::vector<double> huge = {DBL_MAX, -DBL_MAX, 1e300};
  EXPECT_EQ(Seeded(LaplaceOn({-400}, 0x1p-380), huge), huge);
  const Sampler coarse = LaplaceOn({300}, 0x1p320);
  EXPECT_EQ(Seeded<double>(coarse, {1e-300, -DBL_TRUE_MIN, -0.0}),
            Seeded<double>(coarse, {0, 0, 0}));
  EXPECT_EQ(FallbacksOnThisThread(), before);
}

TEST(Sampler, NeverReturnsNegativeZero) {
  for (const double noisy : Seeded(LaplaceOn({0}, 0.01), std::vector(100, -0.1))) {
    EXPECT_EQ(std::bit_cast<uint64_t>(noisy), 0);
  }
}

TEST(Sampler, ExactValuesAreNotRoundedFirst) {
  // Each differs from 2^60 by less than its last place. The noise is small beside that place.
  const Rational base(BigInt(1) << 60);
  const std::vector<ExactValue> values(1000, base + 128 - Rational(1, 3));
  std::vector<double> noisy(values.size());
  InsecureBits bits(std::mt19937_64(4));
  Must(LaplaceOn({-20}).AddNoise(values, absl::MakeSpan(noisy), &bits));
  EXPECT_NEAR(std::count(noisy.begin(), noisy.end(), 0x1p60 + 256), 500 * std::exp(-1.0 / 3), 70);
}

TEST(Sampler, ExactValuesAndMultipliersAgreeWithTheFallback) {
  const Grid grid = {-20};
  const Transform transform = LaplaceNoise(1).InCells(grid);
  std::mt19937_64 engine(6);
  for (int i = 0; i < 300; ++i) {
    const ExactValue value = Must(ExactValue::FromDecimal(std::to_string(engine() >> (i % 50 + 5)) +
                                                          "e-" + std::to_string(i % 12)));
    const uint64_t word = engine();
    ScriptedBits bits(word, 12345);
    double noisy = 0;
    Must(LaplaceOn(grid, 1, 1.7).AddNoise({&value, 1}, {&noisy, 1}, &bits));
    ASSERT_EQ(noisy,
              Must(RefinedDraw({word}).Real(transform, 0, 1.7, grid, value.ToRational(), bits)));
  }
}

TEST(Sampler, HugeExactValuesNeedNoFallbackAndAgreeWithIt) {
  const Grid grid = {-20};
  const Transform transform = LaplaceNoise(1).InCells(grid);
  std::mt19937_64 engine(6);
  uint64_t fallbacks = 0;
  for (int exponent = 10; exponent < 308; ++exponent) {
    const ExactValue value = Must(ExactValue::FromDecimal("-1e" + std::to_string(exponent)));
    const uint64_t word = engine();
    ScriptedBits bits(word, 12345);
    double noisy = 0;
    fallbacks -= FallbacksOnThisThread();
    Must(LaplaceOn(grid).AddNoise({&value, 1}, {&noisy, 1}, &bits));
    fallbacks += FallbacksOnThisThread();
    ASSERT_EQ(noisy,
              Must(RefinedDraw({word}).Real(transform, 0, 1, grid, value.ToRational(), bits)));
  }
  EXPECT_EQ(fallbacks, 0);
}

TEST(Sampler, PlacementsInTurnGiveWhatEachGivesAlone) {
  const Transform transform = LaplaceNoise(1).InCells({-20});
  const std::vector<Placement> placements = {{{-20}, 1.5}, {{3}, 1}, {{-7}, 1.25}};
  const std::vector<double> inputs(1500, 0.3);
  ForEachSimdTarget([&](const char* target) {
    const std::vector<double> together = Seeded(Sampler(transform, placements), inputs);
    for (size_t turn = 0; turn < 3; ++turn) {
      const std::vector<double> alone = Seeded(Sampler(transform, {placements[turn]}), inputs);
      for (size_t i = turn; i < inputs.size(); i += 3) ASSERT_EQ(together[i], alone[i]) << target;
    }
    const std::vector<int64_t> wide =
        Seeded(Sampler(transform, {{{0}, 0x1p-18}, {{9}, 1}}), std::vector<int64_t>(1500, -77));
    const std::vector<int64_t> coarse =
        Seeded(Sampler(transform, {{{9}, 1}}), std::vector<int64_t>(1500, -77));
    for (size_t i = 0; i < wide.size(); i += 2) {
      ASSERT_LT(std::abs(wide[i] + 77), 100);
      ASSERT_EQ(wide[i + 1], coarse[i + 1]) << target;
    }
  });
}

TEST(Sampler, ExactValuesPastTheLargestDoubleSaturate) {
  const ExactValue value = Rational(BigInt(-1) << 2000);
  double noisy = 0;
  Must(LaplaceOn({-20}).AddNoise({&value, 1}, {&noisy, 1}));
  EXPECT_EQ(noisy, -DBL_MAX);
}

bool ReadsSubnormalsAsZero() {
  const volatile double tiny = DBL_TRUE_MIN;
  return tiny * 0x1p100 == 0;
}

TEST(Sampler, SameOutputOnEveryTargetAndInEveryFloatingPointMode) {
  std::vector<double> inputs = {DBL_TRUE_MIN, -DBL_MIN};
  for (int i = 0; i < 2000; ++i) inputs.push_back(std::ldexp(1.1 + i, i % 70 - 30));
  const std::vector<double> expected = Seeded(LaplaceOn({-20}), inputs);
  ForEachSimdTarget([&](const char* target) {
    for (const int mode : {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}) {
      std::vector<double> noisy;
      {
        const DefaultFloatingPoint restore;
        std::fesetround(mode);
        FlushToZero();
        noisy = Seeded(LaplaceOn({-20}), inputs);
        EXPECT_EQ(std::fegetround(), mode);
        EXPECT_EQ(ReadsSubnormalsAsZero(), kCanFlushToZero);
      }
      EXPECT_EQ(noisy, expected) << target << " in mode " << mode;
    }
  });
}

// A thread's block is filled from seeded bits twice over, and then read in each of the two ways.
template <class T>
void ExpectSinglesMatchSpans(const Sampler& sampler, std::vector<T> values, const char* target) {
  const uint64_t owner = sampler.single_value_way().owner;
  const auto refill = [&] {
    InsecureBits bits(std::mt19937_64(8));
    const Transform& transform = sampler.transform();
    Must(VariateBlock::OfThread(owner).Refill(owner, transform, transform.FilterConstants(), 512,
                                              bits));
  };
  refill();
  std::vector<T> singles = values;
  for (T& value : singles) value = Must(sampler.AddNoiseToOne(value));
  refill();
  Must(sampler.AddNoise(absl::MakeSpan(values)));
  EXPECT_EQ(singles, values) << target;
}

TEST(Sampler, SingleValuesMatchSpans) {
  std::vector<double> reals;
  std::vector<int64_t> integers;
  for (int i = 0; i < 300; ++i) {
    reals.push_back(std::ldexp(1.3, i % 90 - 40));
    integers.push_back(i % 2 == 0 ? INT64_MAX - i : i);
  }
  ForEachSimdTarget([&](const char* target) {
    for (const Transform& transform :
         {LaplaceNoise(1).InCells({-20}), GaussianNoise(1).InCells({-20}),
          StaircaseNoise(28, 1, 1e-4).InCells({-30})}) {
      const Sampler real(transform, {{{-20}}});
      ExpectSinglesMatchSpans(real, reals, target);
      ExpectSinglesMatchSpans(Sampler(transform), integers, target);
      for (const double bad : {std::nan(""), kInfinity}) EXPECT_FALSE(real.AddNoiseToOne(bad).ok());
    }
    // Each of the 32 low bits is 0 in all 64 draws with a chance of 2^-64.
    const Sampler wide = LaplaceOn({32}, 0x1p52);
    int64_t any = 0;
    for (int i = 0; i < 64; ++i) any |= Must(wide.AddNoiseToOne(int64_t{0}));
    EXPECT_EQ(any & 0xffffffff, 0xffffffff) << target;
  });
}

TEST(VariateBlock, WipesBitsOnceTheirDrawIsUsed) {
  class Watched final : public BitSource {
   public:
    absl::Status Fill(absl::Span<uint64_t> words) override {
      std::fill(words.begin(), words.end(), 12345);
      seen = words;
      return absl::OkStatus();
    }
    absl::Span<uint64_t> seen;
  } bits;
  const Transform transform = GaussianNoise(1).InCells({-20});
  VariateBlock block;
  Must(block.Refill(1, transform, transform.FilterConstants(), 64, bits));
  const auto wiped = [&] { return std::count(bits.seen.begin(), bits.seen.end(), 0); };
  EXPECT_TRUE((block.TryOwn<2, 2>(1, [](Enclosure) { return true; })));
  EXPECT_EQ(wiped(), 0);
  EXPECT_TRUE((block.TryOwn<2, 2>(1, [](Enclosure) { return true; })));
  EXPECT_EQ(wiped(), 2);
  block.Advance(41);
  EXPECT_EQ(wiped(), 42);
  block.Discard();
  EXPECT_EQ(wiped(), 64);
}

}  // namespace
}  // namespace optnoise::internal
