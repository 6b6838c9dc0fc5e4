// The insecure sampler that every speed figure is measured against.
#include <benchmark/benchmark.h>

#include <boost/random/laplace_distribution.hpp>
#include <boost/random/mersenne_twister.hpp>
#include <vector>

namespace optnoise {
namespace {

void BoostInsecureLaplace(benchmark::State& state) {
  boost::random::mt19937_64 engine;
  boost::random::laplace_distribution<double> laplace;
  std::vector<double> values(4096);
  for (auto _ : state) {
    for (double& value : values) value += laplace(engine);
    benchmark::DoNotOptimize(values.data());
  }
  state.SetItemsProcessed(state.iterations() * std::ssize(values));
}
BENCHMARK(BoostInsecureLaplace);

}  // namespace
}  // namespace optnoise
