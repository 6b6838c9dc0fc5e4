#include "optnoise/lib/privacy/internal/cumulant.h"

#include <algorithm>
#include <cmath>

#include "optnoise/lib/privacy/internal/numerics.h"

namespace optnoise::internal::accounting {
namespace {

// mass (e^x - 1 - x).
double ExpExcess(double mass, double log_mass, double x) {
  if (std::abs(x) < 1e-3) return mass * x * x * (0.5 + x * (1.0 / 6 + x * (1.0 / 24 + x / 120)));
  return x < 30 ? mass * (std::expm1(x) - x) : std::exp(log_mass + x) - mass * (1 + x);
}

}  // namespace

Cumulant::Cumulant(const std::vector<Term>& terms, Direction direction, double most_tilt,
                   double cells) {
  const int each =
      static_cast<int>(std::clamp(cells / static_cast<double>(terms.size()), 4.0, 32768.0));
  for (const Term& term : terms) {
    const auto count = static_cast<double>(term.count);
    const double mu = term.pair.mu;
    if (mu > 0 && term.rate == 1) {
      gaussian_mean_ += count * mu * mu / 2;
      continue;
    }
    // Tilting moves a Gaussian by at most tilt mu deviations, and a cell's own upper end covers it
    // where the loss is bounded. What lies 14 further out is left to the margin.
    const double reach = mu > 0 ? mu * (mu / 2 + 14) : term.pair.top;
    const double tilted = direction == Direction::kAdd ? 0 : most_tilt * mu * mu;
    std::vector<Cell> pieces = term.EvenCells({-reach, reach + tilted}, each, direction);
    const Direction reverse = direction == Direction::kSymmetric ? direction
                              : direction == Direction::kAdd     ? Direction::kRemove
                                                                 : Direction::kAdd;
    Part part = {{}, count, term.InfiniteMass(direction), term.InfiniteMass(reverse)};
    const auto add = [&](double loss, double log_mass) {
      if (!(log_mass > -kInfinity)) return;
      if (!part.outcomes.empty() && part.outcomes.back().loss == loss) {
        log_mass = LogAdd(log_mass, part.outcomes.back().log_mass);
        part.outcomes.pop_back();
      }
      const double mass = std::exp(log_mass);
      part.outcomes.push_back({loss, log_mass, mass, ExpExcess(mass, log_mass, -loss)});
    };
    std::sort(pieces.begin(), pieces.end(),
              [](const Cell& a, const Cell& b) { return a.loss < b.loss; });
    for (const Cell& cell : pieces) {
      const double width = cell.high - cell.low;
      if (width <= 0) add(cell.loss, cell.log_p);
      if (width <= 0 || std::isinf(width)) continue;
      const double above = std::clamp(cell.loss - cell.low, 0.0, width);
      add(cell.low, cell.log_p + LogLowerShare(above, width));
      add(cell.high, cell.log_p + LogUpperShare(above, width));
    }
    parts_.push_back(std::move(part));
  }
}

// Since both P and Q have mass 1, with g(x) = e^x - 1 - x,
//   E[e^(tilt loss)] - 1 = E[g(tilt loss) + tilt g(-loss)] + tilt only_q - (1 + tilt) only_p,
// in which small losses do not cancel.
double Cumulant::At(double tilt) const {
  double sum = gaussian_mean_ * tilt * (tilt + 1);
  for (const Part& part : parts_) {
    double excess = tilt * part.only_q - (1 + tilt) * part.only_p;
    double most = -kInfinity;
    for (const Outcome& outcome : part.outcomes) {
      excess +=
          ExpExcess(outcome.mass, outcome.log_mass, tilt * outcome.loss) + tilt * outcome.mean_part;
      most = std::max(most, outcome.log_mass + tilt * outcome.loss);
    }
    double value = std::log1p(excess);
    if (!(excess > -0.5 && excess < 1e100)) {
      double scaled = 0;
      for (const Outcome& outcome : part.outcomes) {
        scaled += std::exp(outcome.log_mass + tilt * outcome.loss - most);
      }
      value = most + std::log(scaled);
    }
    sum += part.count * value;
  }
  // Below the order 1 the two parts of the sum cancel, and leave about the order's share of each.
  const double relative = margin::kLongSum / std::min(1 + tilt, 1.0);
  return std::isinf(sum) ? sum : sum + std::copysign(relative * sum, tilt);
}

double Cumulant::Mean() const {
  double sum = gaussian_mean_;
  for (const Part& part : parts_) {
    for (const Outcome& outcome : part.outcomes) sum += part.count * outcome.mean_part;
  }
  return sum * (1 + margin::kLongSum);
}

}  // namespace optnoise::internal::accounting
