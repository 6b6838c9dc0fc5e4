// The fallback's rate given the step that is drawn, read from the filter's own radii.
#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "optnoise/lib/noise/internal/noise.h"
#include "optnoise/lib/sampling/internal/transform.h"
#include "optnoise/optimizer/plan.h"
#include "optnoise/tests/support/status.h"

namespace optnoise::internal {
namespace {

// Over inputs spread evenly in a cell, for a first uniform from `low` to `high`.
double FallbackRate(const Transform& transform, absl::Span<const Enclosure> constants, double low,
                    double high) {
  constexpr size_t kDraws = 4 * kGroup;
  std::mt19937_64 engine(2);
  std::vector<uint64_t> words(kDraws * transform.uniforms);
  for (uint64_t& word : words) word = engine();
  for (size_t draw = 0; draw < kDraws; ++draw) {
    const double uniform = low + (high - low) * (static_cast<double>(draw) + 0.5) / kDraws;
    words[GroupedIndex(draw, transform.uniforms)] = static_cast<uint64_t>(uniform * 0x1p63);
  }
  std::vector<double> middles(kDraws * transform.outputs);
  std::vector<double> radii = middles;
  std::vector<double> scratch = middles;
  transform.formula.filter({constants, transform.uniforms, transform.outputs, kDraws / kGroup,
                            words.data(), middles.data(), radii.data(), scratch.data()});
  double rate = 0;
  for (size_t i = 0; i < middles.size(); ++i) {
    const double reach = 1.001 * radii[i] + 0x1p-52 * std::abs(middles[i]);
    rate += (reach < 0.5 ? 2 * reach : 1) / kDraws;
  }
  return rate;
}

void ExpectRareFallbackOnEveryStep(const NoisePlan& plan) {
  const Noise& noise = *plan.noise;
  const Transform transform = noise.InCells(noise.GridFor(plan.type == ValueType::kInteger));
  const std::vector<Enclosure> constants = transform.FilterConstants();
  const double step = plan.request.sensitivity.bound();
  for (int band = 0;; band += 1 + band / 8) {
    const double high = band == 0 ? 1 : noise.Tail((band - 1 + *plan.gamma) * step);
    const double low = noise.Tail((band + *plan.gamma) * step);
    if (high - low < 1e-9 && band == 0) continue;
    if (high - low < 1e-9) return;
    ASSERT_LT(FallbackRate(transform, constants, low, high), 1e-4)
        << plan.mechanism << " for " << plan.request.loss.ToString() << " at " << plan.epsilon
        << ", on step " << band << " of " << step;
  }
}

TEST(Timing, NoStepOfAStaircaseShowsInTheFallbacksRate) {
  for (const char* loss : {"squared", "absolute", "power:0.5", "exceeds:0.3", "exceeds:1e-7",
                           "quantile:0.5", "quantile:0.95"}) {
    for (const double epsilon :
         {1e-6, 0.01, 0.3, 1., 2., 4., 6., 8., 10., 12., 15., 20., 25., 30., 40.}) {
      Request request = {epsilon, 0, Sensitivity::OneValue(1), Must(Loss::Parse(loss))};
      ExpectRareFallbackOnEveryStep(Must(PlanNoise("plain-staircase", request)));
      request.sensitivity = Sensitivity::OneValue(3e6);
      ExpectRareFallbackOnEveryStep(
          Must(PlanNoise("plain-staircase", request, ValueType::kInteger)));
      request.delta = 1e-3;
      ExpectRareFallbackOnEveryStep(Must(PlanNoise("truncated-staircase", request)));
    }
  }
}

// For this loss, about a third of the draws are on an outer step.
TEST(Timing, NorDoesAJointStaircasesOuterStep) {
  for (const Sensitivity& sensitivity :
       {Sensitivity::Values(2, 1), Sensitivity::L1(1), Sensitivity::L2(1)}) {
    for (const double epsilon : {10.0, 20.0, 30.0, 60.0}) {
      const NoisePlan plan =
          Must(PlanNoise("joint-staircase", {epsilon, 0, sensitivity, Loss::Quantile(0.5), 2}));
      const Transform transform = plan.noise->InCells(plan.noise->GridFor(false));
      EXPECT_LT(FallbackRate(transform, transform.FilterConstants(), 0, 1), 1e-4) << epsilon;
    }
  }
}

}  // namespace
}  // namespace optnoise::internal
