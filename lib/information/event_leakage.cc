#include "optnoise/lib/information/event_leakage.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include "optnoise/lib/information/internal/evidence.h"
#include "optnoise/lib/information/internal/uncertainty.h"
#include "optnoise/lib/information/noise_leakage.h"
#include "optnoise/lib/noise/internal/quiet_math.h"
#include "optnoise/lib/noise/internal/scalar/gaussian.h"
#include "optnoise/lib/noise/internal/scalar/laplace.h"
#include "optnoise/lib/noise/internal/scalar/staircase.h"
#include "optnoise/lib/privacy/events/internal/event.h"
#include "optnoise/lib/privacy/guarantee.h"
#include "optnoise/lib/privacy/parameters.h"
#include "optnoise/lib/support/status.h"

namespace optnoise {
namespace {

using internal::Evidence;
using internal::GaussianNoise;
using internal::LaplaceNoise;
using internal::LogGamma;
using internal::Noise;
using internal::StaircaseNoise;
using internal::SummarizeLeakage;
using internal::Uncertainty;
using internal::accounting::EventText;

// Repeated answers tell only how often each category came up, so this sums over those tallies.
absl::StatusOr<Leakage> ResponseLeakage(const Distribution& prior, double epsilon, int64_t count) {
  constexpr double kMostWork = 5e7;
  const auto categories = static_cast<double>(prior.size());
  const auto repeats = static_cast<double>(count);
  const double tallies =
      std::exp(LogGamma(repeats + categories) - LogGamma(repeats + 1) - LogGamma(categories));
  if (!(tallies * categories < kMostWork) || count > 1'000'000) {
    return Invalid("the event has too many possible outcomes: lower its count or categories");
  }
  const double log_keep = -std::log1p((categories - 1) * std::exp(-epsilon));
  std::vector<int64_t> tally(prior.size());
  tally.front() = count;
  std::vector<double> joint(prior.size());
  Uncertainty after;
  while (true) {
    double log_orders = LogGamma(repeats + 1);
    for (const int64_t times : tally) {
      if (times > 1) log_orders -= LogGamma(static_cast<double>(times + 1));
    }
    for (size_t answer = 0; answer < joint.size(); ++answer) {
      const auto flips = static_cast<double>(count - tally[answer]);
      joint[answer] = prior[answer] * std::exp(log_orders + repeats * log_keep - flips * epsilon);
    }
    after += Uncertainty::Of(joint);
    if (tally.back() == count) return SummarizeLeakage(prior, {after});
    // The next tally, as an odometer turns.
    const auto first = std::find_if(tally.begin(), tally.end(), [](int64_t n) { return n > 0; });
    const int64_t moved = std::exchange(*first, 0);
    tally.front() = moved - 1;
    ++first[1];
  }
}

// Beyond these strengths the leakage no longer changes, to within the accuracy of its integral.
std::shared_ptr<const Noise> NoiseOfEvent(const Guarantee& event) {
  const EventText given = event.event()->Text();
  const double epsilon = std::clamp(given.Number("epsilon"), kLeastEpsilon, kMostEpsilon);
  if (given.name == "laplace") return std::make_shared<LaplaceNoise>(1 / epsilon);
  if (given.name == "staircase") {
    const double gamma = given.Number("gamma");
    return std::make_shared<StaircaseNoise>(epsilon, 1, gamma > 0 ? gamma : 1);
  }
  // The mean of repeated Gaussian releases says all that they do.
  const double mu =
      given.Number("mu") * std::sqrt(static_cast<double>(event.rate() == 1 ? event.count() : 1));
  return std::make_shared<GaussianNoise>(1 / std::clamp(mu, kLeastEpsilon, kMostEpsilon));
}

absl::StatusOr<Leakage> NoisyBitLeakage(const Distribution& prior, const Guarantee& event) {
  const ErrorDistribution error(NoiseOfEvent(event), /*integer=*/false);
  if (event.rate() == 1 && (event.count() == 1 || event.event()->Text().name == "gdp")) {
    return MeasureLeakage(prior, {0, 1}, error);
  }
  constexpr int64_t kMostRepeats = 1'000'000'000;
  if (event.count() > kMostRepeats / event.per_sample()) {
    return Invalid("leakage follows at most ", kMostRepeats, " repeats of an event");
  }
  const Evidence one_sample = Evidence::Of(error).Repeated(event.per_sample());
  Leakage leakage = SummarizeLeakage(
      prior, {one_sample.Sampled(event.rate()).Repeated(event.count()).LeftOver(prior)});
  if (event.count() * event.per_sample() > 1) leakage.pooling_error = Evidence::kPoolingError;
  return leakage;
}

}  // namespace

absl::StatusOr<Leakage> MeasureEventLeakage(std::string_view event,
                                            const std::optional<Distribution>& prior) {
  OPTNOISE_ASSIGN_OR_RETURN(const Guarantee parsed, Guarantee::Parse(event));
  const EventText given = parsed.event() ? parsed.event()->Text() : EventText();
  const std::string_view kind = given.name;
  const bool gdp = absl::StrContains(absl::AsciiStrToLower(std::string(event)), "gdp");
  if (gdp || (kind != "gdp" && kind != "laplace" && kind != "staircase" && kind != "response")) {
    return Invalid(
        "leakage needs a gaussian, laplace, staircase or response event; gdp and dp state a "
        "guarantee, which mechanisms with different leakage share");
  }
  const size_t values = kind == "response" ? static_cast<size_t>(given.Number("categories")) : 2;
  constexpr size_t kMostAnswers = 7000;
  if (values > kMostAnswers) return Invalid("leakage takes at most ", kMostAnswers, " categories");
  OPTNOISE_ASSIGN_OR_RETURN(const Distribution secret,
                            prior ? *prior : Distribution::Uniform(values));
  if (secret.size() != values) {
    return Invalid("the prior has ", secret.size(), " probabilities, but the event's secret has ",
                   values, " values");
  }
  if (parsed.rate() == 0)
    return SummarizeLeakage(secret, {Uncertainty::Of(secret.probabilities())});
  if (kind != "response") return NoisyBitLeakage(secret, parsed);
  if (parsed.rate() < 1) {
    return Invalid("the leakage of a sampled response depends on the other people: remove sample=");
  }
  return ResponseLeakage(secret, given.Number("epsilon"), parsed.count());
}

}  // namespace optnoise
