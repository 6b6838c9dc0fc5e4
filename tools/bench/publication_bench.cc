// Planning a publication, and making it from the text of synthetic rows in no order.
#include <benchmark/benchmark.h>

#include <array>
#include <boost/random/mersenne_twister.hpp>
#include <string>

#include "optnoise/lib/support/status.h"
#include "optnoise/lib/tables/csv/csv_source.h"
#include "optnoise/mechanisms/publication/publication.h"

namespace optnoise {
namespace {

constexpr std::array<size_t, 12> kColumnSizes = {12, 5, 20, 2, 8, 2, 3, 4, 6, 7, 10, 50};

// Pairs of the columns, then single ones, then threes.
PublicationPlan PlanOfTables(size_t tables, size_t columns, bool row_is_person) {
  PublicationPlan plan = {.budget = {.epsilon = 1, .delta = Rational(1, 1'000'000)},
                          .person = row_is_person ? "" : "who",
                          .row_is_person = row_is_person};
  const auto name = [columns](size_t column) { return Concat('c', column % columns); };
  const auto add = [&](std::vector<std::string> group_by) {
    plan.tables.push_back(
        {.name = Concat(plan.tables.size()), .group_by = std::move(group_by), .count = true});
  };
  for (size_t column = 0; column < columns; ++column) {
    std::vector<std::string> values(kColumnSizes[column]);
    for (size_t value = 0; value < values.size(); ++value) values[value] = Concat(value);
    plan.columns.push_back({name(column), values});
    for (size_t earlier = 0; earlier < column; ++earlier) add({name(earlier), name(column)});
  }
  for (size_t column = 0; column < columns; ++column) add({name(column)});
  for (size_t i = 0; plan.tables.size() < tables; ++i)
    add({name(i), name(i + 1 + i / columns), name(i + 5)});
  plan.tables.resize(tables);
  return plan;
}

void PlanHundredTables(benchmark::State& state) {
  const PublicationPlan plan = PlanOfTables(100, 12, true);
  for (auto _ : state) {
    if (!Publication::Create(plan).ok()) state.SkipWithError("the plan was refused");
  }
}
BENCHMARK(PlanHundredTables)->Unit(benchmark::kMillisecond);

absl::Status PublishText(const PublicationPlan& plan, CsvSource& source) {
  OPTNOISE_ASSIGN_OR_RETURN(const Publication publication, Publication::Create(plan));
  OPTNOISE_ASSIGN_OR_RETURN(PublicationTotals totals, publication.Read(source));
  return publication.Release(std::move(totals)).status();
}

// With no people, each row is one.
void PublishRows(benchmark::State& state) {
  constexpr int64_t kRows = 10'000'000;
  const int64_t people = state.range(1);
  boost::random::mt19937_64 random;
  std::string text = "who,c0,c1,c2,c3,c4\n";
  for (int64_t row = 0; row < kRows; ++row) {
    text += Concat(people == 0 ? row : random() % people);
    for (size_t column = 0; column < 5; ++column)
      text += Concat(',', random() % kColumnSizes[column]);
    text += '\n';
  }
  for (auto _ : state) {
    state.PauseTiming();
    CsvSource source = CsvSource::FromText(text);
    state.ResumeTiming();
    const absl::Status status = PublishText(PlanOfTables(state.range(0), 5, people == 0), source);
    if (!status.ok()) state.SkipWithError(status.ToString().c_str());
  }
  state.SetItemsProcessed(state.iterations() * kRows);
}
BENCHMARK(PublishRows)
    ->ArgNames({"tables", "people"})
    ->ArgsProduct({{1, 10}, {0, 1'000'000}})
    ->Iterations(1)
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace optnoise
