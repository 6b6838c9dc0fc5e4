// Leakage and the privacy funnel, on synthetic tables.
#include <benchmark/benchmark.h>

#include <boost/random/mersenne_twister.hpp>

#include "optnoise/lib/information/event_leakage.h"
#include "optnoise/lib/information/funnel.h"
#include "optnoise/lib/information/joint_table.h"

namespace optnoise {
namespace {

// A million rows. The argument is the number of values that the observed column can take.
void LeakageOfRows(benchmark::State& state) {
  constexpr int kRows = 1'000'000;
  boost::random::mt19937 engine;
  const auto below = [&](int64_t bound) { return static_cast<int32_t>(engine() % bound); };
  for (auto _ : state) {
    JointTable table(1, 1);
    for (int row = 0; row < kRows; ++row) {
      benchmark::DoNotOptimize(table.Add({below(2), below(10), below(state.range(0))}));
    }
    benchmark::DoNotOptimize(table.Estimate());
  }
  state.SetItemsProcessed(state.iterations() * kRows);
}
BENCHMARK(LeakageOfRows)->Arg(100)->Arg(1'000'000)->Unit(benchmark::kMillisecond);

void LeakageOfEvent(benchmark::State& state, const char* event) {
  for (auto _ : state) benchmark::DoNotOptimize(MeasureEventLeakage(event));
}
BENCHMARK_CAPTURE(LeakageOfEvent, staircase, "staircase:epsilon=4,gamma=0.12")
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(LeakageOfEvent, repeated, "laplace:scale=30,count=1000")
    ->Unit(benchmark::kMillisecond);

// The argument is the number of values of the data.
void FunnelAtNineTenths(benchmark::State& state) {
  boost::random::mt19937 engine;
  FunnelTable table;
  for (int32_t cell = 0; cell < 12 * state.range(0); ++cell) {
    const auto weight = static_cast<double>(engine() % 100);
    table.Add(cell % 3, cell / 12, cell / 3 % 4, weight * weight).IgnoreError();
  }
  const double bits = 0.9 * SolveFunnel(table, 0)->data_useful_bits;
  for (auto _ : state) benchmark::DoNotOptimize(SolveFunnel(table, bits));
}
BENCHMARK(FunnelAtNineTenths)->Arg(4)->Arg(16)->Arg(256)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace optnoise
