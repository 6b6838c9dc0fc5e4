// Exact noise, to be read beside BoostInsecureLaplace. Items are values.
#include <benchmark/benchmark.h>

#include <string>
#include <vector>

#include "optnoise/lib/sampling/internal/fallback.h"
#include "optnoise/lib/sampling/internal/targets.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/additive/mechanism.h"

namespace optnoise {
namespace {

using internal::FallbacksOnThisThread;
using internal::ForEachSimdTarget;

const Sensitivity kOneValue = Sensitivity::OneValue(1);

template <class T>
void TimeSpans(benchmark::State& state, const std::string& family, const Request& request,
               int64_t length) {
  const Mechanism<T> mechanism = MakeMechanism<T>(family, request).value();
  std::vector<T> values(length - length % request.dimension.value_or(1), 1000);
  const uint64_t fallbacks = FallbacksOnThisThread();
  for (auto _ : state) {
    benchmark::DoNotOptimize(mechanism.AddNoiseToRows(absl::MakeSpan(values)));
  }
  const int64_t count = state.iterations() * std::ssize(values);
  state.SetItemsProcessed(count);
  state.counters["fallback_rate"] = {
      static_cast<double>(FallbacksOnThisThread() - fallbacks) / static_cast<double>(count),
      benchmark::Counter::kAvgThreads};
}

template <class T>
void TimeSingles(benchmark::State& state, const std::string& family, const Request& request) {
  const Mechanism<T> mechanism = MakeMechanism<T>(family, request).value();
  for (auto _ : state) benchmark::DoNotOptimize(mechanism.AddNoise(T{1000}));
  state.SetItemsProcessed(state.iterations());
}

template <class T>
void TimeMaking(benchmark::State& state, const std::string& family, const Request& request) {
  for (auto _ : state) benchmark::DoNotOptimize(MakeMechanism<T>(family, request).value());
}

template <class T>
auto* AddSpans(const std::string& name, const std::string& family, const Request& request,
               int64_t length = 4096) {
  return benchmark::RegisterBenchmark(name.c_str(), TimeSpans<T>, family, request, length);
}

template <class T>
void AddMaking(const std::string& name, const std::string& family, const Request& request) {
  benchmark::RegisterBenchmark(("Make/" + name).c_str(), TimeMaking<T>, family, request)
      ->Unit(benchmark::kMicrosecond);
}

template <class T>
void AddScalarFamilies(const std::string& type) {
  for (const std::string family :
       {"laplace", "staircase", "gaussian", "truncated-staircase", "shaped"}) {
    const double delta = family == "laplace" || family == "staircase" ? 0 : 1e-6;
    const Request request = {.epsilon = 1,
                             .delta = delta,
                             .sensitivity = Sensitivity::OneValue(10),
                             .releases = family == "shaped" ? 10 : 1};
    const std::string name = Concat(family, '/', type);
    AddSpans<T>("Span/" + name, family, request);
    benchmark::RegisterBenchmark(("Single/" + name).c_str(), TimeSingles<T>, family, request);
    AddMaking<T>(name, family, request);
  }
}

void AddTargets() {
  ForEachSimdTarget([](const char* target) {
    for (const std::string family : {"laplace", "plain-staircase", "gaussian"}) {
      const auto time = [family, wanted = std::string(target)](benchmark::State& state) {
        ForEachSimdTarget([&](const char* each) {
          if (each == wanted) TimeSpans<double>(state, family, {1, 1e-6, kOneValue}, 4096);
        });
      };
      benchmark::RegisterBenchmark(Concat("Target/", target, '/', family).c_str(), time);
    }
  });
}

void AddJointFamilies() {
  for (const int64_t dimension : {2, 3, 5, 10, 100, 1000, 20000}) {
    for (const auto& [body, sensitivity] : {std::pair{"cube", Sensitivity::Values(dimension, 1)},
                                            {"l1", Sensitivity::L1(1)},
                                            {"l2", Sensitivity::L2(1)}}) {
      const Request request = {.epsilon = 4, .sensitivity = sensitivity, .dimension = dimension};
      const std::string name = Concat(body, '/', dimension);
      AddSpans<double>("Joint/" + name, "staircase", request, std::max<int64_t>(4096, dimension));
      AddMaking<double>("best/" + name, "best", request);
    }
  }
}

void AddOtherJointForms() {
  const auto add = [](const std::string& form, double delta, int64_t changed, int64_t dimension) {
    const Request request = {.epsilon = 1,
                             .delta = delta,
                             .sensitivity = Sensitivity::Values(changed, 1),
                             .dimension = dimension,
                             .only_adds = true};
    AddSpans<double>(Concat("Joint/", form, '/', dimension), form, request);
    AddMaking<double>(Concat(form, '/', dimension), form, request);
  };
  for (const int64_t dimension : {10, 50, 500}) {
    add("cut-cube", 0, dimension * 2 / 5, dimension);
    add("one-sided-cube", 0, dimension, dimension);
    add("shared-cube", 0, dimension, dimension);
    add("shared-gaussian", 1e-6, dimension, dimension);
    add("l2-k-norm", 1e-6, dimension, dimension);
  }
}

void AddLosses() {
  const std::vector<std::pair<std::string, Loss>> losses = {
      {"squared", Loss::Squared()},
      {"absolute", Loss::Absolute()},
      {"power", Loss::Power(4)},
      {"huber", Loss::Huber(0.25)},
      {"exceeds", Loss::Exceeds(0.3)},
      {"quantile", Loss::Quantile(0.95)},
      {"table", Loss::Table({{0, 0}, {0.5, 1}, {3, 2}})},
      {"custom", Loss::Custom([](double error) { return std::log1p(error); })}};
  for (const auto& [name, loss] : losses) {
    for (const double epsilon : {1e-6, 0.1, 4.0, 20.0, 30.0}) {
      const Request request = {.epsilon = epsilon, .sensitivity = kOneValue, .loss = loss};
      AddSpans<double>(Concat("Fallback/", name, '/', epsilon), "staircase", request);
      if (epsilon < 10) AddMaking<double>(Concat("best/", name, '/', epsilon), "best", request);
    }
    Request hard = {
        .epsilon = 2, .delta = 1e-6, .sensitivity = Sensitivity::OneValue(5), .loss = loss};
    AddMaking<int64_t>(Concat("best/", name, "/integer"), "best", hard);
    hard.sensitivity = Sensitivity::Values(2, 1);
    hard.dimension = 4;
    hard.delta = 0;  // With one, this would time the search for shaped noise.
    AddMaking<double>(Concat("best/", name, "/joint"), "best", hard);
    AddMaking<int64_t>(Concat("best/", name, "/joint-integer"), "best", hard);
  }
}

[[maybe_unused]] const bool kNoiseRegistered = [] {
  AddScalarFamilies<double>("real");
  AddScalarFamilies<int64_t>("integer");
  const Request plain = {.epsilon = 1, .sensitivity = kOneValue};
  AddSpans<int64_t>("Span/laplace/wide-integer", "laplace",
                    {.epsilon = 1, .sensitivity = Sensitivity::OneValue(1e12)});
  for (const int64_t length : {4, 50, 10'000'000}) {
    AddSpans<double>(Concat("Length/", length), "staircase", plain, length);
  }
  AddSpans<double>("Threads", "staircase", plain)->Threads(1)->Threads(2)->UseRealTime();
  AddTargets();
  AddJointFamilies();
  AddOtherJointForms();
  AddLosses();
  return true;
}();

}  // namespace
}  // namespace optnoise
