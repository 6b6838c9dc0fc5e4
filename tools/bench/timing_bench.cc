// Does a call take longer when its noise is large? Welch's t compares the times of calls with large
// noise and of the rest, and |t| above 4.5 is a dependence. The control has one on purpose.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <random>
#include <string>
#include <vector>

#include "optnoise/lib/noise/internal/noise.h"
#include "optnoise/lib/sampling/internal/fallback.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/additive/mechanism.h"
#include "optnoise/tools/audit/noise_cases.h"

namespace optnoise {
namespace {

using internal::Enclosure;
using internal::FallbacksOnThisThread;
using internal::kGroup;
using internal::Transform;

constexpr size_t kTimedCalls = 10'000'000;
constexpr double kMostWelchT = 4.5;
constexpr int kTimedInput = 1000;

struct TimedCalls {
  // Filled with ones, so that no page is first touched while timing.
  std::vector<float> nanoseconds = std::vector<float>(kTimedCalls, 1);
  std::vector<float> sizes = std::vector<float>(kTimedCalls, 1);
};

// The loop has no branch on the noise, and calls are put in classes only afterward: a mispredicted
// branch of the harness's own would pass for a leak. The clock waits for earlier instructions.
template <class T, class Call, class Prepare = void (*)()>
TimedCalls TimeCalls(
    size_t width, const Call& call, const Prepare& prepare = +[] {}) {
  TimedCalls calls;
  std::vector<T> values(width);
  for (size_t i = 0; i < kTimedCalls; ++i) {
    std::fill(values.begin(), values.end(), kTimedInput);
    prepare();
    const auto start = std::chrono::steady_clock::now();
    call(values);
    benchmark::ClobberMemory();
    const auto end = std::chrono::steady_clock::now();
    double size = 0;
    for (const T value : values) size += std::abs(static_cast<double>(value) - kTimedInput);
    calls.nanoseconds[i] = std::chrono::duration<float, std::nano>(end - start).count();
    calls.sizes[i] = static_cast<float>(size);
  }
  return calls;
}

float QuantileOfCalls(std::vector<float> values, double share) {
  const auto at = values.begin() + static_cast<std::ptrdiff_t>(share * (kTimedCalls - 1));
  std::nth_element(values.begin(), at, values.end());
  return *at;
}

struct WelchResult {
  double t = 0;
  double gap = 0;  // How many nanoseconds longer a call with large noise takes.
};

WelchResult Welch(const TimedCalls& calls, float large_above, float slowest) {
  std::array<double, 2> count{}, sum{}, squares{};
  for (size_t i = 0; i < kTimedCalls; ++i) {
    const double time = std::min(calls.nanoseconds[i], slowest);
    const size_t large = calls.sizes[i] > large_above ? 1 : 0;
    count[large] += 1;
    sum[large] += time;
    squares[large] += time * time;
  }
  if (count[1] < 1000) return {};  // Bounded noise may have nothing above the cut.
  const auto mean = [&](size_t k) { return sum[k] / count[k]; };
  const auto variance_of_mean = [&](size_t k) {
    return (squares[k] / count[k] - mean(k) * mean(k)) / (count[k] - 1);
  };
  const double gap = mean(1) - mean(0);
  return {gap / std::sqrt(variance_of_mean(0) + variance_of_mean(1)), gap};
}

// Large is the upper half or the top hundredth. Refills and interrupts swamp a small gap, so times
// are capped at two quantiles. Raw times are tested on the halves only: if the process is preempted
// k times, a small class usually has none of them, and t is near -sqrt(k) without any dependence.
// The worst of the five tests is reported.
void ReportDependence(benchmark::State& state, const TimedCalls& calls, bool is_control) {
  const std::array cuts = {QuantileOfCalls(calls.sizes, 0.5), QuantileOfCalls(calls.sizes, 0.99)};
  WelchResult worst;
  for (const double share : {0.9, 0.999, 1.0}) {
    const float slowest = QuantileOfCalls(calls.nanoseconds, share);
    for (const float cut : cuts) {
      const WelchResult result = Welch(calls, cut, slowest);
      if (std::abs(result.t) > std::abs(worst.t)) worst = result;
      if (share == 1) break;
    }
  }
  state.counters["t"] = worst.t;
  state.counters["gap_ns"] = worst.gap;
  const bool flagged = std::abs(worst.t) > kMostWelchT;
  if (worst.t == 0) {
    state.SkipWithError("too few calls had large noise to compare");
  } else if (flagged != is_control) {
    state.SkipWithError(
        Concat(flagged ? "time depends on the noise" : "the test missed a deliberate leak",
               ": t is ", worst.t, ", for a gap of ", worst.gap, " ns")
            .c_str());
  }
}

template <class T>
void TimeAgainstNoise(benchmark::State& state, const NoiseCase& test) {
  const Mechanism<T> mechanism = MakeMechanism<T>(test.form, test.request).value();
  const size_t width = test.request.dimension.value_or(1);
  const uint64_t fallbacks = FallbacksOnThisThread();
  TimedCalls calls;
  while (state.KeepRunning()) {
    calls = TimeCalls<T>(width, [&](std::vector<T>& values) {
      if (width == 1) {
        values[0] = *mechanism.AddNoise(values[0]);
      } else {
        mechanism.AddNoise(absl::MakeSpan(values)).IgnoreError();
      }
    });
  }
  state.counters["fallbacks"] = static_cast<double>(FallbacksOnThisThread() - fallbacks);
  ReportDependence(state, calls, false);
}

// A call takes a variate from an earlier refill, so the transform is timed by itself too. Every
// lane holds the same draw, so that no slow lane can hide among fast ones.
void TimeTransform(benchmark::State& state, const NoiseCase& test) {
  const NoisePlan plan = PlanNoise(test.form, test.request, test.type).value();
  const Transform transform =
      plan.noise->InCells(plan.noise->GridFor(plan.type == ValueType::kInteger));
  const std::vector<Enclosure> constants = transform.FilterConstants();
  std::vector<uint64_t> words(kGroup * transform.uniforms);
  const size_t variates = kGroup * transform.outputs;
  std::vector<double> middles(variates), radii(variates), scratch(variates);
  std::mt19937_64 engine(1);
  const auto draw_words = [&] {
    for (size_t i = 0; i < words.size(); i += kGroup) std::fill_n(&words[i], kGroup, engine());
  };
  const auto filter = [&](std::vector<double>& values) {
    transform.formula.filter({constants, transform.uniforms, transform.outputs, 1, words.data(),
                              middles.data(), radii.data(), scratch.data()});
    values[0] += middles[0];
  };
  TimedCalls calls;
  while (state.KeepRunning()) calls = TimeCalls<double>(1, filter, draw_words);
  ReportDependence(state, calls, false);
}

// Laplace noise, and then a loop that runs once for each whole unit of it, as samplers that count
// coin flips have.
void TimeLeakyControl(benchmark::State& state) {
  const auto mechanism =
      MakeLaplace({.epsilon = 1, .sensitivity = Sensitivity::OneValue(1)}).value();
  TimedCalls calls;
  while (state.KeepRunning()) {
    calls = TimeCalls<double>(1, [&](std::vector<double>& values) {
      values[0] = *mechanism.AddNoise(values[0]);
      for (auto left = static_cast<int>(std::abs(values[0] - kTimedInput)); left > 0; --left) {
        benchmark::ClobberMemory();
      }
    });
  }
  ReportDependence(state, calls, true);
}

[[maybe_unused]] const bool kTimingRegistered = [] {
  const auto once = [](auto* timing) { timing->Iterations(1)->Unit(benchmark::kMillisecond); };
  once(benchmark::RegisterBenchmark("Timing/leaky_control", TimeLeakyControl));
  for (const NoiseCase& test : NoiseCases()) {
    const bool real = test.type == ValueType::kReal;
    once(benchmark::RegisterBenchmark(("Timing/" + test.name).c_str(),
                                      real ? TimeAgainstNoise<double> : TimeAgainstNoise<int64_t>,
                                      test));
    once(benchmark::RegisterBenchmark(("Timing/transform/" + test.name).c_str(), TimeTransform,
                                      test));
  }
  return true;
}();

}  // namespace
}  // namespace optnoise
