// A part of a query's budget, and the noise that it buys.
//
// All parts of one release have one form. Pure parts add up in epsilon, and Gaussian parts in the
// square of mu. Both rules hold when a part's size and use depend on earlier outputs (Rogers et
// al., "Privacy odometers and filters"; Smith and Thakurta, "Fully adaptive composition for
// Gaussian differential privacy").
#pragma once

#include <absl/numeric/int128.h>
#include <absl/status/statusor.h>
#include <absl/types/span.h>

#include <memory>
#include <string>
#include <vector>

#include "optnoise/lib/noise/error_distribution.h"
#include "optnoise/lib/numbers/exact_value.h"
#include "optnoise/optimizer/request.h"

namespace optnoise::internal {

class Sampler;

// An epsilon-private step is mu-GDP for mu = 2 Phi^-1(logistic(epsilon)), and one of bounded range
// e has the mu of epsilon = e / 2. That function is concave with the slope sqrt(pi / 2) at 0, which
// this number exceeds.
inline constexpr double kMuPerEpsilon = 1.25332;

struct Allowance {
  // Parts whose fractions add up to 1, give or take 2^-41, stay within the whole.
  Allowance Share(double fraction) const;
  // The greatest epsilon for a step that is epsilon-private.
  double Epsilon() const;
  // The greatest e for a step of bounded range e, such as the exponential mechanism. Under a
  // Gaussian allowance, steps of ranges e(i) fit too if the root of their squares' sum is this.
  double Range() const;
  // A request for noise that spends all of it.
  Request For(Sensitivity sensitivity) const;

  bool gaussian = false;
  double amount = 0;  // Epsilon, or mu.
  // Above 0 only for a query's lone statistic, whose noise may then be (amount, delta)-private.
  // Shares have none.
  double delta = 0;
};

// Independent noise on whole numbers that one person moves by at most `l1` and `l2` in those norms:
// Laplace under a pure allowance, and otherwise Gaussian.
class IndependentNoise {
 public:
  IndependentNoise(Allowance allowance, double l1, double l2);

  absl::StatusOr<std::vector<double>> AddTo(absl::Span<const absl::int128> exact) const;

  double StandardDeviation() const;
  // Holds any weighted sum of these noises at least 95% of the time, in its standard deviations.
  double BarInDeviations() const;
  ErrorDistribution error() const { return {noise_, false}; }
  std::string name() const { return gaussian_ ? "gaussian" : "laplace"; }

 private:
  bool gaussian_;
  std::shared_ptr<const Noise> noise_;
  std::shared_ptr<const Sampler> sampler_;
};

}  // namespace optnoise::internal
