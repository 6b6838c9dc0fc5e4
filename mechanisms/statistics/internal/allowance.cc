#include "optnoise/mechanisms/statistics/internal/allowance.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "optnoise/lib/noise/internal/scalar/gaussian.h"
#include "optnoise/lib/noise/internal/scalar/laplace.h"
#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/sampling/internal/sampler.h"
#include "optnoise/lib/support/status.h"

namespace optnoise::internal {

// The last factor covers the fractions' own error and the two or three roundings here.
Allowance Allowance::Share(double fraction) const {
  if (fraction == 1) return {gaussian, amount};
  return {gaussian, amount * (gaussian ? std::sqrt(fraction) : fraction) * (1 - 0x1p-40)};
}

double Allowance::Epsilon() const { return gaussian ? DivideDown(amount, kMuPerEpsilon) : amount; }
double Allowance::Range() const { return gaussian ? 2 * Epsilon() : amount; }

Request Allowance::For(Sensitivity sensitivity) const {
  if (gaussian) return {.sensitivity = sensitivity, .mu = amount};
  return {.epsilon = amount, .delta = delta, .sensitivity = sensitivity};
}

IndependentNoise::IndependentNoise(Allowance allowance, double l1, double l2)
    : gaussian_(allowance.gaussian) {
  if (gaussian_) {
    noise_ = std::make_shared<const GaussianNoise>(DivideUp(l2, allowance.amount));
  } else {
    noise_ = std::make_shared<const LaplaceNoise>(DivideUp(l1, allowance.amount));
  }
  const Grid grid = Grid::ForReals(noise_->TypicalSize());
  sampler_ = std::make_shared<const Sampler>(noise_->InCells(grid), std::vector<Placement>{{grid}});
}

absl::StatusOr<std::vector<double>> IndependentNoise::AddTo(
    absl::Span<const absl::int128> exact) const {
  constexpr size_t kAtOnce = 1024;  // Keeps the exact values in the cache.
  std::vector<double> noisy(exact.size());
  std::vector<ExactValue> values;
  for (size_t start = 0; start < exact.size(); start += kAtOnce) {
    const absl::Span<const absl::int128> part = exact.subspan(start, kAtOnce);
    values.resize(part.size());
    std::transform(part.begin(), part.end(), values.begin(), ExactValue::FromWhole);
    OPTNOISE_RETURN_IF_ERROR(sampler_->AddNoise(values, {&noisy[start], part.size()}));
  }
  return noisy;
}

double IndependentNoise::StandardDeviation() const {
  return noise_->TypicalSize() * (gaussian_ ? 1 : std::numbers::sqrt2);
}

// One Laplace noise needs ln(20) / sqrt(2) = 2.119, and sums of several need less.
double IndependentNoise::BarInDeviations() const { return gaussian_ ? 1.96 : 2.12; }

}  // namespace optnoise::internal
