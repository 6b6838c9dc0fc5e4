// For any event S, (epsilon, delta)-privacy says P(S) <= e^epsilon Q(S) + delta, with the two
// inputs either way round. So epsilon >= log((P(S) - delta) / Q(S)), and that stays true with a
// lower confidence limit for P(S) and an upper one for Q(S). Each kind of event gets one S and one
// direction, fixed before the measuring half is looked at. The search costs no confidence then, and
// the risk is shared among just two exact binomial limits for each kind.
#include "optnoise/tools/audit/audit.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <random>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/support/interruption.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/response/internal/binomial.h"
#include "optnoise/tools/audit/internal/bins.h"
#include "optnoise/tools/audit/internal/scores.h"

namespace optnoise {
namespace {

using internal::HighestRate;
using internal::kEventKinds;
using internal::kInfinity;
using internal::LearnScores;
using internal::PooledScores;
using internal::QuantileBins;
using internal::Score;

struct EventCount {
  double hits = 0;
  double draws = 0;
};

struct AuditEvent {
  const Score* score = nullptr;
  double cut = 0;
  bool above = false;  // The event is score > cut, or else score <= cut.
  bool likelier_under_b = false;
  double promise = -kInfinity;
};

// A quarter to learn scores from, a quarter to choose events on, and a half to measure them on. The
// order is shuffled first, and without regard to the values, so a sorted file is as good as any.
// NOLINTNEXTLINE(performance-unnecessary-value-param): it is shuffled through a member pointer.
std::array<NeighbourSamples, 3> SplitSamples(NeighbourSamples&& samples) {
  std::array<NeighbourSamples, 3> parts;
  const size_t width = samples.width;
  for (const auto side : {&NeighbourSamples::a, &NeighbourSamples::b}) {
    // Both sides get one order. A row's two draws may share a seed, so they must stay in one part.
    std::mt19937_64 engine;
    std::vector<double>& values = samples.*side;
    const size_t draws = values.size() / width;
    const size_t quarter = draws / 4;
    for (size_t draw = draws - 1; draw >= draws - 2 * quarter; --draw) {
      const size_t other = std::uniform_int_distribution<size_t>(0, draw)(engine);
      for (size_t i = 0; i < width; ++i)
        std::swap(values[draw * width + i], values[other * width + i]);
    }
    for (size_t part = 0; part < 2; ++part) {
      (parts[part].*side).assign(values.end() - std::ptrdiff_t(quarter * width), values.end());
      values.resize(values.size() - quarter * width);
    }
    parts[2].*side = std::move(values);
  }
  for (NeighbourSamples& part : parts) part.width = width;
  return parts;
}

// About e^bound, from Wilson's limits. They are wide enough to pass over an event that only looks
// good by luck, and an error here costs only power.
double Promise(EventCount likely, EventCount unlikely, double delta) {
  constexpr double kZ = 5;
  const auto limit = [](EventCount count, double sign) {
    const double spread = std::sqrt(count.hits * (1 - count.hits / count.draws) + kZ * kZ / 4);
    return (count.hits + kZ * kZ / 2 + sign * kZ * spread) / (count.draws + kZ * kZ);
  };
  return (limit(likely, -1) - delta) / limit(unlikely, 1);
}

// Replaces `best` if some cut of this score promises more.
void ChooseCut(const Score& score, const NeighbourSamples& samples, double delta,
               AuditEvent& best) {
  const QuantileBins bins(PooledScores(score.of, samples), 1024, true);
  const auto cumulative = [&](const std::vector<double>& side) {
    std::vector<double> counts(bins.size());
    for (size_t at = 0; at < side.size(); at += samples.width)
      ++counts[bins.Of(score.of(&side[at]))];
    std::partial_sum(counts.begin(), counts.end(), counts.begin());
    return counts;
  };
  const std::vector<double> a = cumulative(samples.a);
  const std::vector<double> b = cumulative(samples.b);
  for (size_t edge = 0; edge < bins.edges().size(); ++edge) {
    for (const bool above : {false, true}) {
      const EventCount in_a = {above ? a.back() - a[edge] : a[edge], a.back()};
      const EventCount in_b = {above ? b.back() - b[edge] : b[edge], b.back()};
      for (const bool under_b : {false, true}) {
        const double promise = under_b ? Promise(in_b, in_a, delta) : Promise(in_a, in_b, delta);
        if (promise > best.promise) best = {&score, bins.edges()[edge], above, under_b, promise};
      }
    }
  }
}

EventCount Measure(const AuditEvent& event, const std::vector<double>& side, size_t width) {
  EventCount count;
  for (size_t at = 0; at < side.size(); at += width) {
    count.hits += (event.score->of(&side[at]) > event.cut) == event.above;
    ++count.draws;
  }
  return count;
}

double EpsilonBound(EventCount likely, EventCount unlikely, double delta, double tail) {
  const double least = 1 - HighestRate(likely.draws - likely.hits, likely.draws, tail) - delta;
  const double most = HighestRate(unlikely.hits, unlikely.draws, tail);
  return least > most ? std::log(least / most) : 0;
}

absl::Status CheckSamples(const NeighbourSamples& samples) {
  if (samples.width < 1 || samples.width > NeighbourSamples::kMostWidth) {
    return Invalid("an audit takes from 1 to ", NeighbourSamples::kMostWidth, " values a draw");
  }
  if (samples.a.size() != samples.b.size() || samples.a.size() % samples.width != 0) {
    return Invalid("an audit needs the same whole number of draws on both inputs");
  }
  if (const size_t draws = samples.a.size() / samples.width;
      draws < NeighbourSamples::kLeastDraws) {
    return Invalid("an audit needs at least ", NeighbourSamples::kLeastDraws,
                   " draws on each input, and has ", draws);
  }
  for (const std::vector<double>* side : {&samples.a, &samples.b}) {
    if (!std::all_of(side->begin(), side->end(), [](double x) { return std::isfinite(x); })) {
      return Invalid("a sample is NaN or infinite");
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<AuditResult> AuditSamples(NeighbourSamples samples, double delta, double risk) {
  OPTNOISE_RETURN_IF_ERROR(CheckSamples(samples));
  if (!(delta >= 0 && delta < 1)) return Invalid("delta must be at least 0 and below 1");
  if (!(risk > 0 && risk < 1)) return Invalid("the risk must be between 0 and 1");
  AuditResult result;
  result.draws = static_cast<int64_t>(samples.a.size() / samples.width);
  const auto [learning, choosing, measuring] = SplitSamples(std::move(samples));

  OPTNOISE_RETURN_IF_ERROR(CheckInterruption());
  const std::vector<Score> scores = LearnScores(learning);
  std::array<AuditEvent, kEventKinds.size()> events;
  for (const Score& score : scores) {
    OPTNOISE_RETURN_IF_ERROR(CheckInterruption());
    ChooseCut(score, choosing, delta, events[score.kind]);
  }

  const double tail = risk / (2 * events.size());
  for (const AuditEvent& event : events) {
    OPTNOISE_RETURN_IF_ERROR(CheckInterruption());
    const EventCount a = Measure(event, measuring.a, measuring.width);
    const EventCount b = Measure(event, measuring.b, measuring.width);
    const double bound =
        event.likelier_under_b ? EpsilonBound(b, a, delta, tail) : EpsilonBound(a, b, delta, tail);
    result.findings.push_back({std::string(kEventKinds[event.score->kind]),
                               Concat(event.score->name, event.above ? " > " : " <= ", event.cut),
                               a.hits / a.draws, b.hits / b.draws, bound});
    result.epsilon_lower_bound = std::max(result.epsilon_lower_bound, bound);
    result.epsilon_ceiling = EpsilonBound({a.draws, a.draws}, {0, b.draws}, delta, tail);
  }
  return result;
}

}  // namespace optnoise
