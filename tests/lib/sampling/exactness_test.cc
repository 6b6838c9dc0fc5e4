// For the same bits, the filter on every target must give the fallback's output.
#include <random>

#include "optnoise/lib/noise/internal/noise.h"
#include "optnoise/lib/noise/internal/scalar/gaussian.h"
#include "optnoise/tests/support/status.h"
#include "optnoise/tools/audit/exactness/filter_check.h"
#include "optnoise/tools/audit/noise_cases.h"

namespace optnoise::internal {
namespace {

std::vector<NoiseCase> ExactnessCases() {
  std::vector<NoiseCase> cases = NoiseCases();
  const Sensitivity one = Sensitivity::OneValue(1);
  cases.push_back({"least_epsilon", "staircase", {1e-9, 0, Sensitivity::OneValue(1e100)}});
  cases.push_back({"high_epsilon", "staircase", {30, 0, one}});
  cases.push_back({"most_epsilon", "staircase", {500, 0, Sensitivity::OneValue(1e-100)}});
  cases.push_back({"longest_ladder", "staircase", {0.015, 0, one}});
  cases.push_back({"little_kept", "truncated-staircase", {1e-3, 0.4, one}});
  cases.push_back({"little_laplace_kept", "truncated-laplace", {1e-6, 0.1, one}});
  cases.push_back(
      {"widest", "gaussian", {1, 1e-6, Sensitivity::OneValue(2e17)}, ValueType::kInteger});
  cases.push_back({"cut_on_an_edge",
                   "truncated-staircase",
                   {14, 0.5, Sensitivity::OneValue(0x1p40), {}, {}, 1, 1},
                   ValueType::kReal});
  cases.push_back({"smooth_shared_cube",
                   "shared-cube",
                   {.epsilon = 1e-6,
                    .sensitivity = Sensitivity::Values(3, 1),
                    .dimension = 3,
                    .only_adds = true}});
  return cases;
}

class Exactness : public testing::TestWithParam<NoiseCase> {
 protected:
  FilterCheck Check(double narrowing = 1) const {
    return {transform_, grid_, GetParam().type == ValueType::kInteger, narrowing};
  }

  std::vector<uint64_t> RandomWords() {
    // Not a multiple of four groups, so both the interleaved and the plain loop run.
    std::vector<uint64_t> words((transform_.uniforms > 2 ? 5 : 37) * kGroup * transform_.uniforms);
    for (uint64_t& word : words) word = engine_();
    return words;
  }

  // Uniforms near both ends of (0, 1), in outer steps, and on the edges of steps and cells.
  std::vector<uint64_t> HardWords() {
    std::vector<uint64_t> words = RandomWords();
    const double step = GetParam().request.sensitivity.bound();
    const double gamma = plan_.gamma.value_or(0.5);
    for (uint64_t& word : words) {
      if (engine_() % transform_.uniforms > 1) continue;
      const auto count = static_cast<double>(engine_() % 4);
      const uint64_t small = (engine_() >> 1) >> (engine_() % 64);
      const auto near = [&](double uniform) {
        return static_cast<uint64_t>(uniform * 0x1p63) + ((engine_() >> 44) >> (engine_() % 21)) -
               2;
      };
      const std::array choices = {small, kUniformMask - small,
                                  near(plan_.noise->Tail((count + gamma) * step)),
                                  near(plan_.noise->Tail((count + 0.5) * grid_.spacing())),
                                  near(std::exp(-plan_.epsilon * (count + 1)))};
      word = (word & ~kUniformMask) | (choices[engine_() % choices.size()] & kUniformMask);
    }
    return words;
  }

  const NoisePlan plan_ = Must(PlanNoise(GetParam().form, GetParam().request, GetParam().type));
  const Grid grid_ = plan_.noise->GridFor(plan_.type == ValueType::kInteger);
  const Transform transform_ = plan_.noise->InCells(grid_);
  std::mt19937_64 engine_{5};
};

TEST_P(Exactness, FilterAgreesWithFallback) {
  FilterCheck check = Check();
  check.Run(RandomWords(), false);
  EXPECT_LE(check.findings().undecided, check.findings().decided / 100);
  check.Run(RandomWords(), true);
  check.Run(HardWords(), false);
  check.Run(HardWords(), true);
  EXPECT_EQ(check.findings().mismatches, 0);
  EXPECT_GT(check.findings().decided, 0);
  EXPECT_LT(check.findings().worst_error_share, 1);
}

TEST_P(Exactness, NarrowedBoundIsCaught) {
  FilterCheck check = Check(0x1p-14);
  check.Run(RandomWords(), true);
  check.Run(HardWords(), true);
  EXPECT_GT(check.findings().worst_error_share, 1);
  if (GetParam().type == ValueType::kReal) {
    EXPECT_GT(check.findings().mismatches, 0);
  }
}

// This one errs by less than the last step's own margin, so no narrowed radius changes an output.
TEST(NarrowCut, FilterAgreesWithFallback) {
  const NoisePlan plan =
      Must(PlanNoise("truncated-staircase", {1e-6, 0.1, Sensitivity::OneValue(1)}));
  const Grid grid = plan.noise->GridFor(false);
  FilterCheck check(plan.noise->InCells(grid), grid, false);
  std::mt19937_64 engine(5);
  std::vector<uint64_t> words(74 * kGroup);
  for (const bool aim : {false, true}) {
    for (uint64_t& word : words) word = engine();
    check.Run(words, aim);
  }
  EXPECT_EQ(check.findings().mismatches, 0);
  EXPECT_GT(check.findings().decided, 0);
  EXPECT_LT(check.findings().worst_error_share, 1);
}

// No plan has such noise, but a value near the end of the type meets the same code.
TEST(WideNoise, HoldsWhereIntegersSaturate) {
  const GaussianNoise noise(4e18);
  const Grid grid = noise.GridFor(true);
  FilterCheck check(noise.InCells(grid), grid, true);
  std::mt19937_64 engine(5);
  std::vector<uint64_t> words(74 * kGroup);
  for (uint64_t& word : words) word = engine();
  check.Run(words, false);
  EXPECT_EQ(check.findings().mismatches, 0);
  EXPECT_GT(check.findings().decided, 0);
}

INSTANTIATE_TEST_SUITE_P(EveryForm, Exactness, testing::ValuesIn(ExactnessCases()),
                         [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace optnoise::internal
