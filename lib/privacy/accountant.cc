#include "optnoise/lib/privacy/accountant.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <tuple>

#include "optnoise/lib/privacy/gaussian.h"
#include "optnoise/lib/privacy/internal/composition.h"
#include "optnoise/lib/privacy/internal/curve.h"
#include "optnoise/lib/privacy/internal/numerics.h"
#include "optnoise/lib/support/status.h"

namespace optnoise {
namespace {

using internal::DefaultFloatingPoint;
using internal::kInfinity;
using internal::MultiplyUp;
using internal::SqrtUp;

using accounting::Composition;
using accounting::Direction;
using accounting::Question;

constexpr double kWorkOfAQuestion = 1.4e7;
constexpr double kWorkOfATerm = 100;       // Spent on each outside the convolutions.
constexpr size_t kMostPieces = 1'000'000;  // Atoms and ramps, over all events.
constexpr int kMostSampledBatches = 16;    // Each needs a composition of its own.

auto Identity(const Guarantee& event) {
  return std::tuple<Guarantee::Kind, const Guarantee::Parameters&, const std::vector<double>&,
                    int64_t, double>(event.kind(), event.parameters(), event.table(),
                                     event.per_sample(), event.rate());
}

// The events that release something, with equal ones side by side.
absl::StatusOr<std::vector<const Guarantee*>> SortedEvents(const std::vector<Guarantee>& events) {
  std::vector<const Guarantee*> sorted;
  for (const Guarantee& event : events) {
    OPTNOISE_RETURN_IF_ERROR(event.Check());
    if (event.kind() == Guarantee::Kind::kNothing) continue;
    if (!sorted.empty() && sorted[0]->neighbours() != event.neighbours()) {
      return Invalid("events for different neighbours (add/remove and replace) cannot be composed");
    }
    sorted.push_back(&event);
  }
  std::sort(sorted.begin(), sorted.end(),
            [](const Guarantee* a, const Guarantee* b) { return Identity(*a) < Identity(*b); });
  return sorted;
}

Bounds GaussianEpsilon(double mu, double delta) {
  if (delta == 0) return {kInfinity, kInfinity};
  const double target = std::log(delta);
  const double upper = accounting::LeastPassing(0, mu * (mu + 50), [&](double epsilon) {
    return GaussianLogDelta(mu, epsilon).upper <= target * (1 + 0x1p-49);
  });
  const double lower = accounting::LeastPassing(0, upper, [&](double epsilon) {
    return GaussianLogDelta(mu, epsilon).lower <= target * (1 - 0x1p-49);
  });
  return {lower * (1 - 1e-12), upper};
}

}  // namespace

absl::StatusOr<Accountant> Accountant::Create(const std::vector<Guarantee>& events,
                                              double tolerance) {
  const DefaultFloatingPoint environment;
  if (!(tolerance >= 1e-9 && tolerance <= 0.5)) {
    return Invalid("the tolerance must be from 1e-9 to 0.5, not ", tolerance);
  }
  OPTNOISE_ASSIGN_OR_RETURN(const std::vector<const Guarantee*> sorted, SortedEvents(events));
  Accountant accountant;
  if (!sorted.empty()) accountant.neighbours_ = sorted[0]->neighbours();
  Composition all = {{}, {Direction::kSymmetric}, tolerance};
  double mu_squared = 0;
  size_t pieces = 0;
  int batches = 0;
  const Guarantee* previous = nullptr;
  for (const Guarantee* event : sorted) {
    const bool gaussian = event->kind() == Guarantee::Kind::kGaussian;
    // A tiny mu is raised to a floor.
    if (gaussian && accounting::Describe(*event).mu > event->parameters().mu) {
      accountant.tight_ = false;
    }
    if (gaussian && event->rate() == 1) {
      const double mu = accounting::Describe(*event).mu;
      mu_squared = accounting::AddUp(
          mu_squared, MultiplyUp(MultiplyUp(mu, mu), static_cast<double>(event->count())));
      continue;
    }
    if (previous != nullptr && Identity(*previous) == Identity(*event)) {
      all.terms.back().count += event->count();
      if (all.terms.back().count > Guarantee::kMostCount) return event->Repeated(0).Check();
      continue;
    }
    previous = event;
    accounting::Term term = {accounting::Describe(*event), event->rate(), event->count()};
    if (gaussian) {
      term.pair.mu = MultiplyUp(term.pair.mu, SqrtUp(static_cast<double>(event->per_sample())));
    } else if (event->per_sample() > 1) {
      if (++batches > kMostSampledBatches) {
        return Invalid("at most ", kMostSampledBatches,
                       " events may share a sample among releases");
      }
      const Composition batch = {{{term.pair, 1, event->per_sample()}},
                                 {Direction::kSymmetric},
                                 tolerance,
                                 kWorkOfAQuestion / kMostSampledBatches};
      term.pair = accounting::Describe(CurveOf(batch, accountant.neighbours_).AsGuarantee());
      accountant.tight_ = false;
    }
    if (term.rate < 1 && accountant.neighbours_ == Neighbours::kAddRemove) {
      all.directions = {Direction::kRemove, Direction::kAdd};
    }
    pieces += term.pair.atoms.size() + term.pair.ramps.size();
    all.terms.push_back(std::move(term));
    if (all.terms.size() > kMostEvents || pieces > kMostPieces) {
      return Invalid("too many different events: the limit is ", kMostEvents,
                     ", and fewer for shaped noise and curves");
    }
  }
  if (mu_squared > 0) all.terms.emplace_back().pair.mu = SqrtUp(mu_squared);
  const double effort = std::clamp(kDefaultTolerance / tolerance, 0.01, 1.0);
  all.work = effort * (kWorkOfAQuestion - kWorkOfATerm * static_cast<double>(all.terms.size()));
  accountant.composition_ = std::make_shared<const Composition>(std::move(all));
  return accountant;
}

Bounds Accountant::Finish(Bounds bounds) const { return {tight_ ? bounds.lower : 0, bounds.upper}; }

absl::StatusOr<Bounds> Accountant::Epsilon(double delta) const {
  const DefaultFloatingPoint environment;
  if (!(delta >= 0 && delta <= 1)) return Invalid("delta must be from 0 to 1, not ", delta);
  if (delta == 1) return Bounds();
  if (const double mu = composition_->GaussianMu(); mu > 0)
    return Finish(GaussianEpsilon(mu, delta));
  return Finish(composition_->Answer({Question::Kind::kEpsilon, delta}));
}

absl::StatusOr<Bounds> Accountant::Delta(double epsilon) const {
  const DefaultFloatingPoint environment;
  if (!(epsilon >= 0)) return Invalid("epsilon must be at least 0, not ", epsilon);
  if (const double mu = composition_->GaussianMu(); mu > 0) {
    return Finish(accounting::FromLogarithms(GaussianLogDelta(mu, std::min(epsilon, 1e100))));
  }
  return Finish(composition_->Answer({Question::Kind::kDelta, std::min(epsilon, 1e100)}));
}

absl::StatusOr<Bounds> Accountant::Power(double false_alarm) const {
  const DefaultFloatingPoint environment;
  if (!(false_alarm >= 0 && false_alarm <= 1)) {
    return Invalid("the false-alarm rate must be from 0 to 1, not ", false_alarm);
  }
  if (const double mu = composition_->GaussianMu(); mu > 0)
    return Finish(GaussianPower(mu, false_alarm));
  return Finish(composition_->Answer({Question::Kind::kPower, false_alarm}));
}

double Accountant::TotalVariation() const { return Delta(0)->upper; }

TradeOff Accountant::Curve() const {
  const DefaultFloatingPoint environment;
  if (const double mu = composition_->GaussianMu(); mu > 0) return {mu, neighbours_};
  return CurveOf(*composition_, neighbours_);
}

}  // namespace optnoise
