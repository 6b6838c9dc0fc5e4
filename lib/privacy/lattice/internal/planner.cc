#include "optnoise/lib/privacy/lattice/internal/planner.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "optnoise/lib/privacy/internal/effort.h"
#include "optnoise/lib/privacy/internal/numerics.h"
#include "optnoise/lib/privacy/lattice/internal/convolver.h"

namespace optnoise::internal::accounting {

std::vector<Term> Thinned(const std::vector<Term>& terms) {
  const size_t stride = terms.size() / effort::kMostSketchedTerms + 1;
  std::vector<Term> thinned;
  for (size_t i = 0; i < terms.size(); i += stride) {
    thinned.push_back(terms[i]);
    thinned.back().count *= static_cast<int64_t>(stride);
  }
  return thinned;
}

LatticePlanner::LatticePlanner(const std::vector<Term>& terms, Direction direction, double tail)
    : terms_(terms), direction_(direction) {
  const int cells = std::clamp(20'000 / static_cast<int>(terms.size()), 8, 256);
  for (const Term& term : terms) {
    const double each_tail = std::max(tail / static_cast<double>(term.count), 1e-305);
    const Bounds range = term.LossRange(each_tail, direction);
    Sketch sketch = {{}, kInfinity, term.SampledLoss(range.upper, direction)};
    if (term.pair.mu == 0) sketch.top = term.Top(direction);
    double heaviest = std::log(0.25);
    // Few cells would hide how far tilting lifts a long tail.
    const int own_cells = HasLongTail(term) ? std::max(cells, 64) : cells;
    for (const Cell& cell : term.EvenCells(range, own_cells, direction)) {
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

double LatticePlanner::Tilt(Question question) const {
  const double log_given = std::log(question.given);
  const auto bound = [&](double log_tilt) {
    const double tilt = std::exp(log_tilt);
    double sum = 0;
    for (size_t i = 0; i < terms_.size(); ++i) {
      sum += static_cast<double>(terms_[i].count) * sketches_[i].CumulantAt(tilt);
    }
    if (question.kind == Question::Kind::kPower) return (tilt * log_given + sum) / (tilt + 1);
    sum += LogHockeyStickPeak(tilt);
    return question.kind == Question::Kind::kDelta ? sum - tilt * question.given
                                                   : (sum - log_given) / tilt;
  };
  const double most = std::log(1e8 / extent_);
  // Measured from the end of the range, since the solver's tolerance is relative.
  return std::exp(
      most + LeastAt(std::min(-35 - most, -35.0), 0, [&](double x) { return bound(most + x); }));
}

Lattice LatticePlanner::Compose(double tilt, size_t points, bool extended) const {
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
  // Tilting lifts a long tail until it fills most of the points, though it holds almost no mass.
  // Where the tilt expects many losses from there, cutting them would leave only round-off.
  double tail_losses = 0;
  for (size_t i = 0; i < terms_.size(); ++i) {
    if (terms_[i].pair.mu == 0) continue;
    tail_losses += static_cast<double>(terms_[i].count) * sketches_[i].ShareNearTop(tilt);
  }
  Convolver convolver(points, extended, tail_losses < 16 ? 1.0 / 64 : 0);
  std::vector<BulkAndRest> pending;  // Merged like the digits of a binary counter.
  for (size_t i = 0; i < terms_.size(); ++i) {
    pending.push_back(
        convolver.Repeat(OneRelease(i, tilt, unit, points, extended), terms_[i].count));
    const bool last = i + 1 == terms_.size();
    for (size_t carry = i; pending.size() > 1 && (last || carry % 2 == 1); carry /= 2) {
      BulkAndRest newest = std::move(pending.back());
      pending.pop_back();
      pending.back() = convolver.Compose(std::move(pending.back()), std::move(newest));
    }
  }
  return convolver.Whole(std::move(pending.back()));
}

double LatticePlanner::Sketch::CumulantAt(double tilt) const {
  double most = -kInfinity;
  for (const auto& [loss, log_mass] : atoms) most = std::max(most, log_mass + tilt * loss);
  double sum = 0;
  for (const auto& [loss, log_mass] : atoms) sum += std::exp(log_mass + tilt * loss - most);
  return most + std::log(sum);
}

double LatticePlanner::Sketch::ShareNearTop(double tilt) const {
  const double log_total = CumulantAt(tilt);
  double share = 0;
  for (const auto& [loss, log_mass] : atoms) {
    if (loss > top / 2) share += std::exp(log_mass + tilt * loss - log_total);
  }
  return share;
}

// Each lattice adds a variance of its step squared times its mass. The rest does so at every
// squaring, and on a range that grows.
std::optional<LossPoints> LatticePlanner::Sketch::Bulk(const LossPoints& all) const {
  constexpr double kCostOfRest = 64;
  const auto last = static_cast<double>(all.size - 1);
  const double zero = all.top / all.step;
  if (!(zero >= 0 && zero <= last)) return std::nullopt;
  std::optional<LossPoints> best;
  double least = 1.0 / 8;
  for (double finer = 4; 4 * finer <= last; finer *= 2) {
    const double steps = std::floor(last / finer);
    const double first = std::clamp(std::floor(zero - steps / 2), 0.0, last - steps);
    const LossPoints bulk = {all.At(static_cast<size_t>(first)), all.step / finer,
                             static_cast<size_t>(steps * finer) + 1};
    double cost = 1 / (finer * finer);
    for (const auto& [loss, log_mass] : atoms) {
      if (loss > bulk.top || loss < bulk.bottom()) cost += kCostOfRest * std::exp(log_mass);
    }
    if (cost >= least) continue;
    least = cost;
    best = bulk;
  }
  return best;
}

BulkAndRest LatticePlanner::OneRelease(size_t index, double tilt, double unit, size_t points,
                                       bool extended) const {
  const Sketch& sketch = sketches_[index];
  // Below this, both tilted masses are under e^-46 of their totals.
  const double faint = sketch.CumulantAt(tilt) - 46;
  const double bottom = std::max(sketch.bottom, std::min(faint / tilt, faint / (tilt + 1)));
  const double window = std::max(sketch.top - bottom, 0.0);
  const double least_step = std::max({window / static_cast<double>(points - 2),
                                      effort::kFinestStep * std::abs(sketch.top), 1e-200});
  const double step = unit * std::exp2(std::ceil(std::log2(least_step / unit)));
  const double lift =
      std::max(std::ceil(sketch.anchor_depth / step) * step - sketch.anchor_depth, 0.0);
  const auto size = static_cast<size_t>(std::ceil((window + lift) / step)) + 1;
  const LossPoints all = {sketch.top + lift, step, size};
  const Term& term = terms_[index];
  return Discretise(term, direction_, tilt, all,
                    HasLongTail(term) ? sketch.Bulk(all) : std::nullopt, extended);
}

}  // namespace optnoise::internal::accounting
