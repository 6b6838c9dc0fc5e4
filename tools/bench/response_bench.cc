// Randomized response and estimation, for each answer. The argument is the number of categories.
#include <benchmark/benchmark.h>

#include <vector>

#include "optnoise/mechanisms/response/estimation.h"
#include "optnoise/mechanisms/response/randomized_response.h"

namespace optnoise {
namespace {

RandomizedResponse SurveyOf(const benchmark::State& state, Protocol protocol) {
  return *MakeRandomizedResponse(
      {.epsilon = 1, .categories = state.range(0), .protocol = protocol});
}

std::vector<int32_t> SyntheticAnswers(const benchmark::State& state, size_t people) {
  std::vector<int32_t> answers(people);
  for (size_t i = 0; i < people; ++i) answers[i] = static_cast<int32_t>(i % state.range(0));
  return answers;
}

void RespondInPlace(benchmark::State& state) {
  const RandomizedResponse survey = SurveyOf(state, Protocol::kDirect);
  std::vector<int32_t> answers = SyntheticAnswers(state, 4096);
  for (auto _ : state) benchmark::DoNotOptimize(survey.RespondInPlace(absl::MakeSpan(answers)));
  state.SetItemsProcessed(state.iterations() * std::ssize(answers));
}
BENCHMARK(RespondInPlace)->Arg(2)->Arg(100);

void RespondToOne(benchmark::State& state) {
  const RandomizedResponse survey = SurveyOf(state, Protocol::kDirect);
  for (auto _ : state) benchmark::DoNotOptimize(survey.Respond(1));
  state.SetItemsProcessed(state.iterations());
}
BENCHMARK(RespondToOne)->Arg(4);

void Respond(benchmark::State& state, Protocol protocol) {
  const RandomizedResponse survey = SurveyOf(state, protocol);
  const std::vector<int32_t> answers = SyntheticAnswers(state, 4096);
  for (auto _ : state) benchmark::DoNotOptimize(survey.Respond(answers));
  state.SetItemsProcessed(state.iterations() * std::ssize(answers));
}
BENCHMARK_CAPTURE(Respond, direct, Protocol::kDirect)->Arg(100);
BENCHMARK_CAPTURE(Respond, unary, Protocol::kUnary)->Arg(100);
BENCHMARK_CAPTURE(Respond, subset, Protocol::kSubset)->Arg(100);

// From reports to shares with their intervals.
void CountAndEstimate(benchmark::State& state, Protocol protocol) {
  const RandomizedResponse survey = SurveyOf(state, protocol);
  const Reports reports = *survey.Respond(SyntheticAnswers(state, 100'000));
  for (auto _ : state) {
    ReportCounts counts(survey.protocol());
    benchmark::DoNotOptimize(protocol == Protocol::kUnary ? counts.AddAll(reports)
                                                          : counts.AddRows(reports.members));
    benchmark::DoNotOptimize(EstimateShares(counts));
  }
  state.SetItemsProcessed(state.iterations() * std::ssize(reports));
}
BENCHMARK_CAPTURE(CountAndEstimate, direct, Protocol::kDirect)->Arg(4)->Arg(100);
BENCHMARK_CAPTURE(CountAndEstimate, unary, Protocol::kUnary)->Arg(100);
BENCHMARK_CAPTURE(CountAndEstimate, subset, Protocol::kSubset)->Arg(100);

}  // namespace
}  // namespace optnoise
