#include "optnoise/mechanisms/statistics/internal/group_threshold.h"

#include <absl/functional/function_ref.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/privacy/gaussian.h"
#include "optnoise/lib/support/status.h"

namespace optnoise::internal {
namespace {

// Far more than the few roundings of libm's functions and of the arithmetic around them.
constexpr double kLibmMargin = 0x1p-30;

// A point from 0 to `far` where the falling function is at most `level`, or else `far`.
double WhereFallsTo(absl::FunctionRef<double(double)> falling, double level, double far) {
  double near = 0;
  for (int step = 0; step < 36; ++step) {
    const double middle = (near + far) / 2;
    (falling(middle) <= level ? far : near) = middle;
  }
  return far;
}

double ChanceAbove(double point) { return std::erfc(point / std::numbers::sqrt2) / 2; }

}  // namespace

double GaussianTail(double chance) {
  if (chance < 1e-290) return kInfinity;
  return WhereFallsTo(ChanceAbove, chance * (1 - kLibmMargin), 40);
}

double TwoLaplacesTail(double chance) {
  if (chance < 1e-290) return kInfinity;
  const auto above = [](double point) { return (2 + point) * std::exp(-point) / 4; };
  return WhereFallsTo(above, chance * (1 - kLibmMargin), 700);
}

// The lower end is the truth under which, among the figures that pass, 2.5% lie above this one.
// Laplace noise has no memory, so under a margin of ln(40) scales no truth is too low.
double SelectionBias(double margin, bool gaussian) {
  if (margin > 6) return 0;
  if (!gaussian && margin * std::numbers::sqrt2 < std::log(40.0)) return kInfinity;
  if (!gaussian) return 0.5;
  const auto share_above = [margin](double drop) {
    return ChanceAbove(drop) / ChanceAbove(drop - margin);
  };
  constexpr double kFarthest = 30;
  const double drop = WhereFallsTo(share_above, 0.025, kFarthest);
  if (drop == kFarthest) return kInfinity;
  return std::max(0.0, drop - 1.96);
}

absl::StatusOr<GroupThreshold> GroupThreshold::Create(Allowance allowance,
                                                      int64_t groups_per_person, double delta) {
  const auto groups = static_cast<double>(groups_per_person);
  const Sensitivity sensitivity = Sensitivity::Values(groups_per_person, 1);
  if (!allowance.gaussian) {
    allowance.delta = delta;
    OPTNOISE_ASSIGN_OR_RETURN(Mechanism<int64_t> noise,
                              MakeTruncatedLaplace<int64_t>(allowance.For(sensitivity)));
    const double least = std::floor(noise.error().HardBound()) + 1;
    return GroupThreshold(std::move(noise), false, least);
  }
  OPTNOISE_ASSIGN_OR_RETURN(Mechanism<int64_t> noise,
                            MakeGaussian<int64_t>(allowance.For(sensitivity)));
  // One person, a half for rounding, and a margin for the coarser grid of very wide noise.
  const double sigma = std::sqrt(groups) / allowance.amount;
  const double least = std::ceil(1.5 + sigma * (GaussianTail(DivideDown(delta, groups)) + 0x1p-18));
  if (!std::isfinite(least)) return Invalid("delta is too small to divide among a person's groups");
  return GroupThreshold(std::move(noise), true, least);
}

absl::StatusOr<std::vector<std::optional<Figure>>> GroupThreshold::Apply(
    std::vector<int64_t> people) const {
  OPTNOISE_RETURN_IF_ERROR(noise_.AddNoise(absl::MakeSpan(people)));
  const double bar = noise_.error().ErrorBar();
  const double variance = noise_.error().Variance();
  const double deviation = std::max(std::sqrt(variance), 1e-9);
  std::vector<std::optional<Figure>> shown(people.size());
  for (size_t i = 0; i < people.size(); ++i) {
    const auto value = static_cast<double>(people[i]);
    if (value < least_) continue;
    const double luck = deviation * SelectionBias((value - least_ + 0.5) / deviation, gaussian_);
    shown[i] = {value, std::max(1.0, value - bar - std::round(luck)), value + bar, variance};
  }
  return shown;
}

double GroupThreshold::PeopleForChance(double chance) const {
  return least_ + std::max(0.0, noise_.error().Quantile(chance));
}

// Over a run of numbers of new groups, the last has the greatest p and the first the greatest mu.
double ThresholdDeltaWithin(double epsilon, double delta, double mu, double share,
                            int64_t groups_per_person) {
  const auto groups = static_cast<double>(groups_per_person);
  const auto left_at = [&](double rest_of_mu) {
    const double gaussian = std::exp(GaussianLogDelta(rest_of_mu, epsilon).upper);
    return (delta - gaussian * (1 + kLibmMargin)) * (1 - kLibmMargin);
  };
  double most = delta;
  for (int64_t first = 1, last = 0; first <= groups_per_person; first = last + 1) {
    last = std::min(groups_per_person, first + first / 8);
    const double rest = 1 - share * static_cast<double>(first) / groups + 0x1p-38;
    most = std::min(most, left_at(mu * std::sqrt(rest)) * groups / static_cast<double>(last));
  }
  return most;
}

}  // namespace optnoise::internal
