#include "optnoise/lib/information/internal/evidence.h"

#include <algorithm>
#include <cmath>

#include "optnoise/lib/information/internal/output_cells.h"

namespace optnoise::internal {

Evidence::Evidence(std::vector<Outcome> outcomes) : outcomes_(std::move(outcomes)) {
  std::erase_if(outcomes_, [](const Outcome& one) { return one.if_zero + one.if_one < 1e-40; });
  Outcome total;
  for (const Outcome& outcome : outcomes_) {
    total.if_zero += outcome.if_zero;
    total.if_one += outcome.if_one;
  }
  for (Outcome& outcome : outcomes_) {
    // The floor keeps ratios finite, and products clear of slow subnormal numbers.
    outcome.if_zero = std::max(outcome.if_zero / total.if_zero, 1e-100);
    outcome.if_one = std::max(outcome.if_one / total.if_one, 1e-100);
    outcome.log_ratio = std::log(outcome.if_one / outcome.if_zero);
  }
}

Evidence Evidence::Of(const ErrorDistribution& error) {
  std::vector<Outcome> cells;
  VisitOutputCells(*Distribution::Uniform(2), {0, 1}, error, [&](absl::Span<const double> joint) {
    cells.push_back({joint[0], joint[1]});
  });
  return Evidence(std::move(cells));
}

Evidence Evidence::Sampled(double rate) const {
  std::vector<Outcome> mixed = outcomes_;
  for (Outcome& outcome : mixed) outcome.if_one = std::lerp(outcome.if_zero, outcome.if_one, rate);
  return Evidence(std::move(mixed));
}

double Evidence::MeanSquareLogRatio() const {
  double sum = 0;
  for (const Outcome& one : outcomes_) {
    sum += (one.if_zero + one.if_one) / 2 * one.log_ratio * one.log_ratio;
  }
  return sum;
}

Evidence Evidence::With(const Evidence& other) const {
  // Pools are narrowest near a ratio of 1, on the scale of the evidence itself.
  constexpr size_t kPoolsEachSide = 1000;
  const double scale =
      std::clamp(2 * std::sqrt(MeanSquareLogRatio() + other.MeanSquareLogRatio()), 1e-12, 8.0);
  std::vector<Outcome> pools(2 * kPoolsEachSide + 1);
  for (const Outcome& a : outcomes_) {
    for (const Outcome& b : other.outcomes_) {
      const double sum = a.log_ratio + b.log_ratio;
      Outcome& pool =
          pools[static_cast<size_t>(kPoolsEachSide * (1 + sum / (scale + std::abs(sum))))];
      pool.if_zero += a.if_zero * b.if_zero;
      pool.if_one += a.if_one * b.if_one;
    }
  }
  return Evidence(std::move(pools));
}

Evidence Evidence::Repeated(int64_t count) const {
  if (count == 1) return *this;
  Evidence result(std::vector<Outcome>{{1, 1}});
  for (Evidence power = With(result);; power = power.With(power)) {
    if (count % 2 == 1) result = result.With(power);
    if ((count /= 2) == 0) return result;
  }
}

Uncertainty Evidence::LeftOver(const Distribution& prior) const {
  Uncertainty sum;
  for (const Outcome& one : outcomes_) {
    sum += Uncertainty::Of({prior[0] * one.if_zero, prior[1] * one.if_one});
  }
  return sum;
}

}  // namespace optnoise::internal
