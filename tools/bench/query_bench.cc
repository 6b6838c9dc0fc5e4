// From synthetic raw rows, in no order, to a private table.
#include <benchmark/benchmark.h>

#include <boost/random/mersenne_twister.hpp>
#include <string>
#include <vector>

#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/queries/query.h"

namespace optnoise {
namespace {

QuerySpec CountSumAndMean() {
  const BoundedColumn amount = {"amount", 0, 100};
  return {.epsilon = 1, .count = true, .sums = {amount}, .means = {amount}, .grouped = true};
}

std::vector<std::string> NumberedNames(int64_t count) {
  std::vector<std::string> names;
  names.reserve(count);
  for (int64_t i = 0; i < count; ++i) names.push_back(Concat('g', i));
  return names;
}

absl::Status ReleaseSyntheticRows(const Query& query, const std::vector<std::string>& groups,
                                  int64_t rows, int64_t people) {
  boost::random::mt19937_64 random;
  OPTNOISE_ASSIGN_OR_RETURN(Accumulator accumulator, query.NewAccumulator());
  for (int64_t row = 0; row < rows; ++row) {
    const uint64_t word = random();
    const auto amount = static_cast<double>(word >> 57);
    OPTNOISE_RETURN_IF_ERROR(accumulator.Add(
        {Concat(word % people), groups[(word >> 28) % groups.size()], {&amount, 1}}));
  }
  OPTNOISE_ASSIGN_OR_RETURN(PartialResult totals, accumulator.Finish());
  return query.Release(std::move(totals)).status();
}

// With no people, each row is one.
void QueryRows(benchmark::State& state) {
  const int64_t rows = state.range(0);
  const int64_t people = state.range(1);
  QuerySpec spec = CountSumAndMean();
  const std::vector<std::string> groups = NumberedNames(state.range(2));
  spec.public_groups = groups;
  spec.row_is_person = people == 0;
  spec.groups_per_person = spec.rows_per_group = state.range(3);
  for (auto _ : state) {
    const absl::StatusOr<Query> query = Query::Create(spec);
    const absl::Status status =
        query.ok() ? ReleaseSyntheticRows(*query, groups, rows, people == 0 ? rows : people)
                   : query.status();
    if (!status.ok()) state.SkipWithError(status.ToString().c_str());
  }
  state.SetItemsProcessed(state.iterations() * rows);
}
BENCHMARK(QueryRows)
    ->ArgNames({"rows", "people", "groups", "limits"})
    ->Args({10, 10, 100, 1})
    ->Args({1'000'000, 100'000, 100, 3})
    ->Args({10'000'000, 1'000'000, 100, 1})
    ->Args({10'000'000, 1'000'000, 100, 3})
    ->Args({10'000'000, 0, 100, 1})
    ->Args({1'000'000, 0, 1'000'000, 1})
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace optnoise
