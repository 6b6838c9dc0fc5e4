#include "optnoise/lib/privacy/internal/account.h"

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

#include "optnoise/lib/privacy/accountant.h"
#include "optnoise/lib/privacy/events/internal/event.h"
#include "optnoise/lib/privacy/internal/curve.h"
#include "optnoise/lib/privacy/internal/effort.h"
#include "optnoise/lib/privacy/internal/numerics.h"
#include "optnoise/lib/support/status.h"

namespace optnoise::internal::accounting {
namespace {

constexpr size_t kMostPieces = 1'000'000;  // Atoms and ramps, over all events.
constexpr int kMostSampledCurves = 16;     // Each needs a composition of its own.

// Keeps the limits that hold over all the events of one guarantee, however they are nested.
class TermCollector {
 public:
  explicit TermCollector(double tolerance) : tolerance_(tolerance) {}

  absl::StatusOr<Composition> Collect(const Guarantee& guarantee) {
    Composition all = {{}, {Direction::kSymmetric}, tolerance_};
    double mu_squared = 0;
    double rho = 0;
    OPTNOISE_ASSIGN_OR_RETURN(const std::vector<Run> runs, Runs(guarantee));
    for (const auto& [part, count] : runs) {
      if (part->rate() == 1 && part->event()->additive_rho() > 0) {
        rho = AddUp(rho, MultiplyUp(part->event()->additive_rho(), static_cast<double>(count)));
        continue;
      }
      OPTNOISE_ASSIGN_OR_RETURN(LossDistribution pair, OneSample(*part, all.attained));
      if (pair.mu > 0 && part->rate() == 1) {
        mu_squared =
            AddUp(mu_squared, MultiplyUp(MultiplyUp(pair.mu, pair.mu), static_cast<double>(count)));
        continue;
      }
      if (part->rate() < 1 && part->neighbours() == Neighbours::kAddRemove) {
        all.directions = {Direction::kRemove, Direction::kAdd};
      }
      pieces_ += pair.atoms.size() + pair.ramps.size();
      all.terms.push_back({std::move(pair), part->rate(), count});
      if (all.terms.size() > Accountant::kMostEvents || pieces_ > kMostPieces) {
        return Invalid("too many different events: the limit is ", Accountant::kMostEvents,
                       ", and fewer for shaped noise and curves");
      }
    }
    if (rho > 0) all.terms.push_back({Guarantee::Zcdp(rho).event()->Losses()});
    if (mu_squared > 0) all.terms.emplace_back().pair.mu = SqrtUp(mu_squared);
    const double share = std::clamp(Accountant::kDefaultTolerance / tolerance_, 0.01, 1.0);
    all.work = share * (effort::kWorkOfAQuestion -
                        effort::kWorkOfATerm * static_cast<double>(all.terms.size()));
    return all;
  }

 private:
  // Parts that differ only in their counts, and the sum of those.
  struct Run {
    const Guarantee* part;
    int64_t count;
  };

  // Sorted, so that the answer does not depend on the order given and like terms are neighbours.
  static absl::StatusOr<std::vector<Run>> Runs(const Guarantee& guarantee) {
    using Key = std::tuple<EventText, int64_t, double>;
    std::vector<std::pair<Key, const Guarantee*>> sorted;
    const auto add = [&](const Guarantee& part) {
      if (part.IsNothing() || part.rate() == 0) return;
      sorted.emplace_back(
          Key(part.event() ? part.event()->Text() : EventText(), part.per_sample(), part.rate()),
          &part);
    };
    if (guarantee.event() || guarantee.rate() < 1) {
      add(guarantee);
    } else {
      for (const Guarantee& part : guarantee.parts()) add(part);
    }
    std::stable_sort(sorted.begin(), sorted.end(),
                     [](const auto& a, const auto& b) { return a.first < b.first; });
    std::vector<Run> runs;
    for (size_t i = 0; i < sorted.size(); ++i) {
      const Guarantee* part = sorted[i].second;
      const bool same = i > 0 && sorted[i].first == sorted[i - 1].first &&
                        part->parts() == runs.back().part->parts();
      if (!same) runs.push_back({part, 0});
      runs.back().count += part->count();
      if (runs.back().count > Guarantee::kMostCount) return part->Repeated(0).Check();
    }
    return runs;
  }

  // Everything that is released from one sample, as one pair.
  absl::StatusOr<LossDistribution> OneSample(const Guarantee& part, bool& attained) {
    if (part.event() && part.event()->additive_rho() == 0) {
      LossDistribution pair = part.event()->Losses();
      if (pair.mu == LossDistribution::kLeastMu) attained = false;
      if (pair.mu > 0)
        pair.mu = MultiplyUp(pair.mu, SqrtUp(static_cast<double>(part.per_sample())));
      if (pair.mu > 0 || part.per_sample() == 1) return pair;
    }
    const Guarantee releases = part.event() ? Guarantee(part.event()).Repeated(part.per_sample())
                                            : Guarantee::Composed(part.parts());
    OPTNOISE_ASSIGN_OR_RETURN(Composition batch, Collect(releases));
    attained = attained && batch.attained;
    if (batch.terms.empty()) return ThreeLosses(0, 0, 1, 0);
    if (batch.GaussianMu() > 0) return batch.terms[0].pair;
    if (++sampled_curves_ > kMostSampledCurves) {
      return Invalid("at most ", kMostSampledCurves,
                     " events may share a sample among releases, or sample zcdp");
    }
    if (batch.terms.size() == 1 && batch.terms[0].count == 1 && batch.terms[0].rate == 1)
      return batch.terms[0].pair;
    attained = false;
    batch.work = effort::kWorkOfAQuestion / kMostSampledCurves;
    return CurveOf(batch, part.neighbours()).AsGuarantee().event()->Losses();
  }

  double tolerance_;
  size_t pieces_ = 0;
  int sampled_curves_ = 0;
};

bool HasStandIns(const Guarantee& guarantee) {
  if (guarantee.event()) return guarantee.event()->stand_ins().has_value();
  return std::any_of(guarantee.parts().begin(), guarantee.parts().end(), HasStandIns);
}

// Sampling never raises a Rényi divergence, but what it takes from a stand-in's it need not take
// from the event's. So moments go unsampled.
Guarantee WithStandIns(const Guarantee& guarantee, Guarantee StandIns::*which) {
  if (guarantee.rate() == 0 || !HasStandIns(guarantee)) return guarantee;
  std::vector<Guarantee> parts;
  if (const std::optional<StandIns> own =
          guarantee.event() ? guarantee.event()->stand_ins() : std::nullopt) {
    parts.push_back((*own.*which).Under(guarantee.neighbours()));
  }
  for (const Guarantee& part : guarantee.parts()) parts.push_back(WithStandIns(part, which));
  return Guarantee::Composed(parts)
      .Repeated(guarantee.per_sample())
      .Sampled(which == &StandIns::moments ? 1 : guarantee.rate())
      .Repeated(guarantee.count());
}

// Stand-ins only improve the bounds, so those past a limit are left out.
std::optional<Composition> CollectIfAllowed(const Guarantee& guarantee, double tolerance) {
  if (!guarantee.Check().ok()) return std::nullopt;
  absl::StatusOr<Composition> all = TermCollector(tolerance).Collect(guarantee);
  if (!all.ok()) return std::nullopt;
  return *std::move(all);
}

}  // namespace

absl::StatusOr<Account> Account::Of(const Guarantee& guarantee, double tolerance) {
  Account account;
  OPTNOISE_ASSIGN_OR_RETURN(account.pairs, TermCollector(tolerance).Collect(guarantee));
  if (!HasStandIns(guarantee)) return account;
  account.pairs.attained = false;
  account.moments = CollectIfAllowed(WithStandIns(guarantee, &StandIns::moments), tolerance);
  account.examples = CollectIfAllowed(WithStandIns(guarantee, &StandIns::example),
                                      std::max(tolerance, effort::kExampleTolerance));
  return account;
}

Bounds Account::Answer(Question question) const {
  Bounds bounds = pairs.Answer(question);
  if (moments) bounds.upper = std::min(bounds.upper, moments->MomentBound(question));
  if (examples) bounds.lower = examples->Answer(question).lower;
  return bounds;
}

}  // namespace optnoise::internal::accounting
