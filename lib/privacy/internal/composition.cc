#include "optnoise/lib/privacy/internal/composition.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <utility>

#include "optnoise/lib/numbers/rational.h"
#include "optnoise/lib/privacy/gaussian.h"
#include "optnoise/lib/privacy/internal/cumulant.h"
#include "optnoise/lib/privacy/internal/numerics.h"
#include "optnoise/lib/privacy/lattice/internal/survey.h"

namespace optnoise::internal::accounting {
namespace {

using Asked = Question::Kind;

Bounds Read(const Profile& profile, Question question) {
  if (question.kind == Asked::kEpsilon) return profile.Epsilon(question.given);
  return question.kind == Asked::kDelta ? profile.Delta(question.given)
                                        : profile.Power(question.given);
}

// A few thousand of the terms, each standing for its neighbours: enough to propose a tilt.
std::vector<Term> Thinned(const std::vector<Term>& terms) {
  const size_t stride = terms.size() / 2000 + 1;
  std::vector<Term> thinned;
  for (size_t i = 0; i < terms.size(); i += stride) {
    thinned.push_back(terms[i]);
    thinned.back().count *= static_cast<int64_t>(stride);
  }
  return thinned;
}

// The survey cuts off tails that the cumulant keeps, so the best tilt can be well below its own.
Profile Chernoff(const Cumulant& cumulant, double tilt, Question question, Bounds infinite) {
  Profile best = Profile::FromCumulant(tilt, cumulant.At(tilt), infinite);
  for (int round = 0; round < 12; ++round) {
    tilt *= round < 4 ? 0.7 : 0.25;
    Profile next = Profile::FromCumulant(tilt, cumulant.At(tilt), infinite);
    const double upper = Read(best, question).upper;
    const bool says_nothing = question.kind == Asked::kEpsilon ? std::isinf(upper) : upper >= 1;
    if (!says_nothing && Read(next, question).upper >= upper) break;
    best = std::move(next);
  }
  return best;
}

// For a delta between the two bounds on the infinite mass, which a few terms can settle exactly.
double ExactInfiniteMass(const std::vector<Term>& terms, Direction direction) {
  constexpr int64_t kMostFactors = 32;
  Rational finite = 1;
  int64_t factors = 0;
  for (const Term& term : terms) {
    const double mass = term.InfiniteMass(direction);
    for (int64_t i = 0; i < term.count && mass > 0; ++i) {
      if (++factors > kMostFactors) return 1;
      finite *= 1 - ToRational(mass);
    }
  }
  return ToDouble(1 - finite, Rounding::kUp);
}

// The same question about the finite losses alone.
Question FinitePart(Question question, Bounds infinite) {
  if (question.kind != Asked::kEpsilon) return question;
  return {question.kind,
          std::max({question.given - infinite.upper, question.given * 1e-15, 1e-305})};
}

// What is known without composing: the finite losses never pass their sum.
Bounds PlainBounds(Question question, Bounds infinite, double top) {
  const double given = question.given;
  switch (question.kind) {
    case Asked::kEpsilon:
      if (given < infinite.lower) return {kInfinity, kInfinity};
      if (given < infinite.upper) return {0, kInfinity};
      return {given == 0 ? top * (1 - 1e-9) : 0, top};
    case Asked::kDelta:
      return {infinite.lower, given >= top ? infinite.upper : 1};
    case Asked::kPower:
      break;
  }
  const double line = given == 0 ? 0 : std::exp(top) * given * (1 + 0x1p-48);
  return {std::max(given, infinite.lower), std::min(AddUp(infinite.upper, line), 1.0)};
}

Bounds GaussianEpsilon(double mu, double delta) {
  if (delta == 0) return {kInfinity, kInfinity};
  const double target = std::log(delta);
  const double upper = LeastPassing(0, mu * (mu + 50), [&](double epsilon) {
    return GaussianLogDelta(mu, epsilon).upper <= target * (1 + 0x1p-49);
  });
  const double lower = LeastPassing(0, upper, [&](double epsilon) {
    return GaussianLogDelta(mu, epsilon).lower <= target * (1 - 0x1p-49);
  });
  return {lower * (1 - 1e-12), upper};
}

Bounds GaussianAnswer(double mu, Question question) {
  if (question.kind == Asked::kEpsilon) return GaussianEpsilon(mu, question.given);
  return question.kind == Asked::kDelta ? FromLogarithms(GaussianLogDelta(mu, question.given))
                                        : GaussianPower(mu, question.given);
}

}  // namespace

Bounds Composition::InfiniteMass(Direction direction) const {
  long double log_most_finite = 0;
  long double log_least_finite = 0;
  double sum = 0;
  for (const Term& term : terms) {
    const double mass = term.InfiniteMass(direction);
    if (mass == 0) continue;
    const double log_rest = static_cast<double>(term.count) * std::log1p(-mass);
    log_least_finite += log_rest;
    if (term.rate == 1 || mass >= Term::kLeastSureMass) log_most_finite += log_rest;
    sum = AddUp(sum, MultiplyUp(static_cast<double>(term.count), mass));
  }
  const double least = -std::expm1(static_cast<double>(log_most_finite));
  const double most = -std::expm1(static_cast<double>(log_least_finite));
  const double error = 0x1p-53 * static_cast<double>(terms.size() + 24);
  return {least - least * error, std::min({most + most * error, sum, 1.0})};
}

double Composition::Top(Direction direction) const {
  double sum = 0;
  for (const Term& term : terms) {
    sum = AddUp(sum, MultiplyUp(static_cast<double>(term.count), term.Top(direction)));
  }
  return sum;
}

double Composition::GaussianMu() const {
  return terms.size() == 1 && terms[0].rate == 1 ? terms[0].pair.mu : 0;
}

Bounds Composition::Answer(Question question, Direction direction, double enough,
                           const std::function<void(Profile)>& seen) const {
  constexpr size_t kLeastPoints = 32;
  constexpr double kExtendedCost = 4;
  Bounds infinite = InfiniteMass(direction);
  if (question.kind == Asked::kEpsilon && infinite.lower <= question.given &&
      question.given < infinite.upper) {
    infinite.upper = std::min(infinite.upper, ExactInfiniteMass(terms, direction));
  }
  Bounds best = PlainBounds(question, infinite, Top(direction));
  const double origin = question.kind == Asked::kPower ? question.given : 0;
  // An epsilon far below delta stands for a change in delta that is smaller still.
  const double least = question.kind == Asked::kEpsilon ? question.given / 16 : 0;
  const auto allowed = [&] { return tolerance * std::max(best.upper - origin, least); };
  const auto settled = [&] {
    return best.upper <= std::max(enough, best.lower) ||
           (best.upper < kInfinity && best.upper - best.lower <= allowed());
  };
  if (infinite.upper >= 1 || terms.empty() || (!seen && settled())) return best;
  double round_off = 0;
  double lower_round_off = 0;
  const auto consider = [&](Profile profile) {
    const Bounds found = Read(profile, question);
    if (question.kind == Asked::kDelta) round_off = profile.RoundOffShare(question.given);
    // Far out, delta falls much faster than epsilon grows.
    if (question.kind == Asked::kEpsilon) {
      round_off = profile.RoundOffShare(found.upper) / 8;
      lower_round_off = profile.RoundOffOfAttack(found.upper);
    }
    best = {std::max(best.lower, found.lower), std::min(best.upper, found.upper)};
    if (seen) seen(std::move(profile));
    return found.upper;
  };

  double convolutions = 0;
  for (const Term& term : terms) {
    const auto count = static_cast<uint64_t>(term.count);
    convolutions += static_cast<double>(std::bit_width(count) * (HasLongTail(term) ? 2 : 1) +
                                        std::popcount(count));
  }
  double work_left = work / static_cast<double>(directions.size());
  const auto affordable = [&](double budget, size_t most) {
    return std::bit_floor(std::min(static_cast<size_t>(budget / convolutions), most));
  };
  size_t points =
      std::min(std::max(affordable(5e5, 2048), size_t{256}), affordable(work_left, kMostPoints));
  const Question finite = FinitePart(question, infinite);
  double size_of_answer = question.kind == Asked::kDelta ? 1e-12 : finite.given;
  double tilt = 0;
  bool extended = false;
  for (double previous = kInfinity;;) {
    // Cutting a heavy tail sooner allows a greater tilt.
    const double cut = extended && question.kind == Asked::kEpsilon ? 1 : 1.0 / 16;
    const double tail = std::min(size_of_answer, 1e-5) * tolerance * cut;
    const double each_tail = tail / static_cast<double>(terms.size());
    if (points < kLeastPoints) {
      tilt = Survey(Thinned(terms), direction, each_tail).Tilt(finite);
      break;
    }
    const Survey survey(terms, direction, each_tail);
    tilt = survey.Tilt(finite);
    const double upper = consider(Profile(survey.Compose(tilt, points, extended), infinite));
    if (settled()) return best;
    work_left -= convolutions * static_cast<double>(std::max<size_t>(points, 256));
    // A delta far below the guess is hidden by the tails that were cut off.
    if (question.kind == Asked::kDelta && best.upper < size_of_answer / 2 && tail > 1e-290) {
      size_of_answer = best.lower > 0 ? best.lower : best.upper * 1e-50;
      points = std::min(points, affordable(std::max(work_left, 0.0), kMostPoints));
      continue;
    }
    const double extended_work = std::min(work_left, work / 2) / kExtendedCost;
    // Fewer points are worth it where round-off is much of the answer.
    const size_t enough_points = round_off > 0.01 ? std::max(points / 16, kLeastPoints) : points;
    if (!extended && (round_off > tolerance / 4 || lower_round_off > allowed() / 2) &&
        extended_work >= convolutions * static_cast<double>(enough_points)) {
      points = std::min(points, affordable(extended_work, kMostPoints));
      extended = true;
      work_left = extended_work;
      previous = kInfinity;
      continue;
    }
    // Where only the lower bound lags, more points would not improve the guarantee.
    if (static_cast<double>(points) >= work / 512 && !(previous - upper > allowed() / 8)) break;
    previous = upper;
    const double shortfall = best.upper < kInfinity ? (best.upper - best.lower) / allowed() : 256;
    const auto factor =
        std::bit_ceil(static_cast<size_t>(std::clamp(std::sqrt(shortfall), 1.0, 15.0) + 1));
    const size_t finer =
        std::min(points * factor, affordable(std::max(work_left, 0.0), kMostPoints));
    if (finer <= points) break;
    points = finer;
  }
  const double cells = std::max(2e5, 8 * static_cast<double>(terms.size()));
  consider(Chernoff(Cumulant(terms, direction, tilt, cells), tilt, question, infinite));
  return best;
}

Bounds Composition::Answer(Question question) const {
  Bounds worst;
  for (const Direction direction : directions) {
    const Bounds found = GaussianMu() > 0 ? GaussianAnswer(GaussianMu(), question)
                                          : Answer(question, direction, worst.upper, nullptr);
    worst = {std::max(worst.lower, found.lower), std::max(worst.upper, found.upper)};
  }
  return {attained ? worst.lower : 0, worst.upper};
}

double Composition::MomentBound(Question question) const {
  constexpr double kCells = 2048;
  constexpr double kTiltRange = 7;  // In the logarithm, below the first guess.
  double worst = 0;
  for (const Direction direction : directions) {
    const Bounds infinite = InfiniteMass(direction);
    double upper = PlainBounds(question, infinite, Top(direction)).upper;
    if (infinite.upper < 1 && !terms.empty() &&
        (question.given > 0 || question.kind == Asked::kDelta)) {
      const double guess =
          Survey(Thinned(terms), direction, 1e-300).Tilt(FinitePart(question, infinite));
      const Cumulant cumulant(terms, direction, 2 * guess, kCells);
      const auto bound = [&](double log_factor) {
        const double tilt = guess * std::exp(log_factor);
        return Read(Profile::FromCumulant(tilt, cumulant.At(tilt), infinite), question).upper;
      };
      upper = std::min({upper, bound(0), bound(LeastAt(-kTiltRange, std::numbers::ln2, bound))});
    }
    worst = std::max(worst, upper);
  }
  return worst;
}

}  // namespace optnoise::internal::accounting
