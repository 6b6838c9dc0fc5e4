// The accountant, from a list of events to epsilon at delta 1e-6, and what is built on it.
#include <benchmark/benchmark.h>

#include <vector>

#include "optnoise/lib/privacy/calibrate.h"
#include "optnoise/lib/privacy/gaussian.h"
#include "optnoise/mechanisms/additive/mechanism.h"

namespace optnoise {
namespace {

std::vector<Guarantee> DifferentReleases() {
  std::vector<Guarantee> events;
  for (int i = 0; i < 200; ++i) {
    events.push_back(Guarantee::Laplace(1 / (10 + i / 10.0)));
    events.push_back(Guarantee::Gaussian(1 / (10 + i / 10.0)));
  }
  return events;
}

void Account(benchmark::State& state, const std::vector<Guarantee>& events) {
  for (auto _ : state) state.counters["epsilon"] = Accountant::Create(events)->Epsilon(1e-6)->upper;
}
BENCHMARK_CAPTURE(Account, laplace_100, {Guarantee::Laplace(0.1).Repeated(100)});
BENCHMARK_CAPTURE(Account, laplace_1e6, {Guarantee::Laplace(1e-3).Repeated(1'000'000)});
BENCHMARK_CAPTURE(Account, sampled_10000, {Guarantee::Gaussian(1).Sampled(0.01).Repeated(10'000)});
BENCHMARK_CAPTURE(Account, different_400, DifferentReleases());

void CalibrateLaplace(benchmark::State& state) {
  const auto releases = [&](double each) {
    return Guarantee::Laplace(each).Repeated(state.range(0));
  };
  for (auto _ : state) benchmark::DoNotOptimize(Calibrate(releases, PrivacyTarget::Dp(1, 1e-6)));
}
BENCHMARK(CalibrateLaplace)->Arg(100)->Arg(1'000'000);

void CalibrateGaussian(benchmark::State& state) {
  for (auto _ : state) benchmark::DoNotOptimize(GaussianMuFor(1, 1e-6));
}
BENCHMARK(CalibrateGaussian);

Request TenReleases() {
  return {.epsilon = 1, .delta = 1e-6, .sensitivity = Sensitivity::OneValue(1), .releases = 10};
}

void MakeBestForTenReleases(benchmark::State& state) {
  for (auto _ : state) benchmark::DoNotOptimize(MakeBest(TenReleases()));
}
BENCHMARK(MakeBestForTenReleases);

void DrawForTenReleases(benchmark::State& state, std::string_view family) {
  const Mechanism<double> mechanism = *MakeMechanism(family, TenReleases());
  std::vector<double> values(4096);
  for (auto _ : state) benchmark::DoNotOptimize(mechanism.AddNoise(absl::MakeSpan(values)));
  state.SetItemsProcessed(state.iterations() * std::ssize(values));
}
BENCHMARK_CAPTURE(DrawForTenReleases, shaped, "shaped");
BENCHMARK_CAPTURE(DrawForTenReleases, staircase, Family::kPlainStaircase);

}  // namespace
}  // namespace optnoise
