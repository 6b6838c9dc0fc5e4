#include "optnoise/lib/privacy/internal/composition.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "optnoise/lib/numbers/rational.h"
#include "optnoise/lib/privacy/internal/cumulant.h"
#include "optnoise/lib/privacy/internal/effort.h"
#include "optnoise/lib/privacy/internal/numerics.h"
#include "optnoise/lib/privacy/lattice/internal/planner.h"
#include "optnoise/lib/privacy/lattice/internal/refinement.h"

namespace optnoise::internal::accounting {

Bounds Composition::InfiniteMass(Direction direction) const {
  CompensatedSum log_most_finite;
  CompensatedSum log_least_finite;
  double sum = 0;
  for (const Term& term : terms) {
    const double mass = term.InfiniteMass(direction);
    if (mass == 0) continue;
    const double log_rest = static_cast<double>(term.count) * std::log1p(-mass);
    log_least_finite.Add(log_rest);
    if (term.rate == 1 || mass >= Term::kLeastSureMass) log_most_finite.Add(log_rest);
    sum = AddUp(sum, MultiplyUp(static_cast<double>(term.count), mass));
  }
  const double least = -std::expm1(log_most_finite.value());
  const double most = -std::expm1(log_least_finite.value());
  const double error = margin::InfiniteMass(terms.size());
  return {least - least * error, std::min({most + most * error, sum, 1.0})};
}

Bounds Composition::InfiniteMass(Direction direction, Question question) const {
  constexpr int64_t kMostFactors = 32;
  const Bounds rounded = InfiniteMass(direction);
  const bool between = rounded.lower <= question.given && question.given < rounded.upper;
  if (question.kind != Question::Kind::kEpsilon || !between) return rounded;
  Rational finite = 1;
  int64_t factors = 0;
  for (const Term& term : terms) {
    const double mass = term.InfiniteMass(direction);
    for (int64_t i = 0; i < term.count && mass > 0; ++i) {
      if (++factors > kMostFactors) return rounded;
      finite *= 1 - ToRational(mass);
    }
  }
  return {rounded.lower, ToDouble(1 - finite, Rounding::kUp)};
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

Bounds Composition::Answer(Question question) const {
  Bounds worst;
  for (const Direction direction : directions) {
    const Bounds found = GaussianMu() > 0
                             ? question.GaussianAnswer(GaussianMu())
                             : Refinement(*this, question, direction).Answer(worst.upper);
    worst = {std::max(worst.lower, found.lower), std::max(worst.upper, found.upper)};
  }
  return {attained ? worst.lower : 0, worst.upper};
}

double Composition::MomentBound(Question question) const {
  constexpr double kTiltRange = 7;  // In the logarithm, below the first guess.
  double worst = 0;
  for (const Direction direction : directions) {
    const Bounds infinite = InfiniteMass(direction);
    double upper = question.PlainAnswer(infinite, Top(direction)).upper;
    if (infinite.upper < 1 && !terms.empty() &&
        (question.given > 0 || question.kind == Question::Kind::kDelta)) {
      const double guess = LatticePlanner(Thinned(terms), direction, 1e-300)
                               .Tilt(question.AboutFiniteLosses(infinite));
      const Cumulant cumulant(terms, direction, 2 * guess, effort::kStandInCells);
      const auto bound = [&](double log_factor) {
        const double tilt = guess * std::exp(log_factor);
        return Profile::FromCumulant(tilt, cumulant.At(tilt), infinite).Answer(question).upper;
      };
      upper = std::min({upper, bound(0), bound(LeastAt(-kTiltRange, std::numbers::ln2, bound))});
    }
    worst = std::max(worst, upper);
  }
  return worst;
}

}  // namespace optnoise::internal::accounting
