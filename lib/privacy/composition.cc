#include "optnoise/lib/privacy/internal/composition.h"

#include <algorithm>
#include <bit>
#include <boost/math/tools/minima.hpp>
#include <cmath>
#include <utility>

#include "optnoise/lib/privacy/internal/convolver.h"
#include "optnoise/lib/privacy/internal/cumulant.h"
#include "optnoise/lib/privacy/internal/numerics.h"

namespace optnoise::accounting {
namespace {

using Asked = Question::Kind;

constexpr size_t kMostPoints = size_t{1} << 19;

// Where a tail needs extended precision, a much repeated sample has a bulk far narrower than its
// range, and starts on a finer lattice. That costs as much as this many more convolutions.
constexpr size_t kFinerStart = 8;
constexpr double kFinerStartCost = 24;
bool StartsFiner(const Term& term) { return term.rate < 1 && term.count >= 256; }

// A rough picture of each term, which only chooses the tilt and the lattices' ranges.
class Survey {
 public:
  Survey(const std::vector<Term>& terms, Direction direction, double tail)
      : terms_(terms), direction_(direction) {
    const int cells = std::clamp(20'000 / static_cast<int>(terms.size()), 8, 256);
    for (const Term& term : terms) {
      const double each_tail = std::max(tail / static_cast<double>(term.count), 1e-305);
      const Bounds range = term.Range(each_tail, direction);
      Sketch sketch = {{}, kInfinity, term.Sampled(range.upper, direction)};
      if (term.pair.mu == 0) sketch.top = term.Top(direction);
      double heaviest = std::log(0.25);
      for (const Cell& cell : term.EvenCells(range, cells, direction)) {
        const bool below_top = sketch.top - cell.loss > 1e-9 * std::abs(sketch.top);
        if (term.rate < 1 && cell.low == cell.high && below_top && cell.log_p > heaviest) {
          heaviest = cell.log_p;
          sketch.anchor_depth = sketch.top - cell.loss;
        }
        if (term.pair.mu > 0 && cell.loss > sketch.top) continue;
        sketch.atoms.push_back({cell.loss, cell.log_p});
        sketch.bottom = std::min(sketch.bottom, term.pair.mu > 0 ? cell.high : cell.low);
      }
      extent_ = std::max({extent_, std::abs(sketch.top), std::abs(sketch.bottom)});
      sketches_.push_back(std::move(sketch));
    }
  }

  // The tilt at which Chernoff's bound answers the question best.
  double Tilt(Question question) const {
    const double log_given = std::log(question.given);
    const auto bound = [&](double log_tilt) {
      const double tilt = std::exp(log_tilt);
      double sum = 0;
      for (size_t i = 0; i < terms_.size(); ++i) {
        sum += static_cast<double>(terms_[i].count) * sketches_[i].CumulantAt(tilt);
      }
      if (question.kind == Asked::kPower) return (tilt * log_given + sum) / (tilt + 1);
      sum += LogHockeyStickPeak(tilt);
      return question.kind == Asked::kDelta ? sum - tilt * question.given
                                            : (sum - log_given) / tilt;
    };
    const double most = std::log(1e8 / extent_);
    std::uintmax_t rounds = 40;
    // Measured from the end of the range, since the solver's tolerance is relative.
    return std::exp(
        most + boost::math::tools::brent_find_minima([&](double x) { return bound(most + x); },
                                                     std::min(-35 - most, -35.0), 0.0, 10, rounds)
                   .first);
  }

  Lattice Compose(double tilt, size_t points, bool extended) const {
    // Steps are this unit times powers of two, so the heaviest term's atoms fall on points.
    double unit = 1;
    double heaviest = 1e-200;
    for (size_t i = 0; i < terms_.size(); ++i) {
      const Term& term = terms_[i];
      const double span = term.rate < 1 ? sketches_[i].anchor_depth : term.pair.top;
      const double weight = static_cast<double>(term.count) * term.rate * span * span;
      if (weight <= heaviest) continue;
      heaviest = weight;
      unit = span;
    }
    Convolver convolver(points, extended);
    std::vector<Lattice> pending;  // Merged like the digits of a binary counter.
    for (size_t i = 0; i < terms_.size(); ++i) {
      const size_t first_points =
          extended && StartsFiner(terms_[i]) ? std::min(kFinerStart * points, kMostPoints) : points;
      pending.push_back(convolver.Repeat(OneRelease(i, tilt, unit, first_points, extended),
                                         terms_[i].count, first_points));
      const bool last = i + 1 == terms_.size();
      for (size_t carry = i; pending.size() > 1 && (last || carry % 2 == 1); carry /= 2) {
        Lattice newest = std::move(pending.back());
        pending.pop_back();
        pending.back() = convolver.Compose(std::move(pending.back()), std::move(newest));
      }
    }
    return std::move(pending.back());
  }

 private:
  struct Sketch {
    std::vector<LossDistribution::Atom> atoms;
    double bottom;
    double top;
    // Sampling piles mass on one loss, this far below the top. Between two points, such an atom
    // would cost an error of the step itself, not of its square.
    double anchor_depth = 0;

    double CumulantAt(double tilt) const {
      double most = -kInfinity;
      for (const auto& [loss, log_mass] : atoms) most = std::max(most, log_mass + tilt * loss);
      double sum = 0;
      for (const auto& [loss, log_mass] : atoms) sum += std::exp(log_mass + tilt * loss - most);
      return most + std::log(sum);
    }
  };

  Lattice OneRelease(size_t index, double tilt, double unit, size_t points, bool extended) const {
    const Sketch& sketch = sketches_[index];
    // Below this, both tilted masses are under e^-46 of their totals.
    const double faint = sketch.CumulantAt(tilt) - 46;
    const double bottom = std::max(sketch.bottom, std::min(faint / tilt, faint / (tilt + 1)));
    const double window = std::max(sketch.top - bottom, 0.0);
    const double least_step = std::max(
        {window / static_cast<double>(points - 2), 0x1p-40 * std::abs(sketch.top), 1e-200});
    const double step = unit * std::exp2(std::ceil(std::log2(least_step / unit)));
    const double lift =
        std::max(std::ceil(sketch.anchor_depth / step) * step - sketch.anchor_depth, 0.0);
    const auto size = static_cast<size_t>(std::ceil((window + lift) / step)) + 1;
    return Discretise(terms_[index], direction_, tilt, sketch.top + lift, step, size, extended);
  }

  const std::vector<Term>& terms_;
  Direction direction_;
  std::vector<Sketch> sketches_;
  double extent_ = 1e-90;
};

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
  const Bounds infinite = InfiniteMass(direction);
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
  const auto consider = [&](Profile profile) {
    const Bounds found = Read(profile, question);
    if (question.kind == Asked::kDelta) round_off = profile.RoundOffShare(question.given);
    // Far out, delta falls much faster than epsilon grows.
    if (question.kind == Asked::kEpsilon) round_off = profile.RoundOffShare(found.upper) / 8;
    best = {std::max(best.lower, found.lower), std::min(best.upper, found.upper)};
    if (seen) seen(std::move(profile));
    return found.upper;
  };

  double convolutions = 0;
  double finer_starts = 0;
  for (const Term& term : terms) {
    if (StartsFiner(term)) finer_starts += kFinerStartCost;
    const auto count = static_cast<uint64_t>(term.count);
    convolutions += static_cast<double>(std::bit_width(count) + std::popcount(count));
  }
  double work_left = work / static_cast<double>(directions.size());
  const auto affordable = [&](double budget, size_t most) {
    return std::bit_floor(std::min(static_cast<size_t>(budget / convolutions), most));
  };
  size_t points =
      std::min(std::max(affordable(5e5, 2048), size_t{256}), affordable(work_left, kMostPoints));
  // The finite losses' part of the probability that is asked about or given.
  Question finite = question;
  if (question.kind == Asked::kEpsilon) {
    finite.given = std::max({question.given - infinite.upper, question.given * 1e-15, 1e-305});
  }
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
    if (!extended && round_off > tolerance / 4 &&
        extended_work >= (convolutions + finer_starts) * static_cast<double>(enough_points)) {
      convolutions += finer_starts;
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
    const Bounds found = Answer(question, direction, worst.upper, nullptr);
    worst = {std::max(worst.lower, found.lower), std::max(worst.upper, found.upper)};
  }
  return worst;
}

}  // namespace optnoise::accounting
