// The sparse vector technique as in Lyu, Su and Li (2017), with one-sided noise. A value is above
// if value + b (E - 1) > threshold + a (T - 1), where T is drawn once, E afresh, and both are
// standard exponentials.
//
// Proof. Fix the answers, and let a neighbour change every value by an amount in [u, u + spread].
// In general u = -sensitivity; for monotone values u is that or 0. Raise the threshold's noise by
// u + spread, which is from 0 to the sensitivity: every "below" stays. Raise the noise of each of
// at most k values that were above by the spread: they stay too. All shifts are upward, so
// one-sided noise serves, at half the variance of Laplace noise. They cost sensitivity / a + k
// spread / b.
#include "optnoise/mechanisms/choice/above_threshold.h"

#include <cmath>
#include <utility>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/privacy/parameters.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/choice/internal/lazy_uniform.h"
#include "optnoise/mechanisms/choice/internal/score_spread.h"

namespace optnoise {

struct AboveThreshold::State {
  Guarantee guarantee;
  Rational threshold;
  Rational threshold_scale;  // a
  Rational value_scale;      // b
  int64_t left = 0;
  internal::LazyUniform threshold_uniform = {};  // e^-T
};

AboveThreshold::AboveThreshold(std::unique_ptr<State> state) : state_(std::move(state)) {}
AboveThreshold::AboveThreshold(AboveThreshold&&) noexcept = default;
AboveThreshold& AboveThreshold::operator=(AboveThreshold&&) noexcept = default;
AboveThreshold::~AboveThreshold() = default;

absl::StatusOr<AboveThreshold> MakeAboveThreshold(const AboveThresholdRequest& request) {
  const internal::DefaultFloatingPoint environment;
  OPTNOISE_ASSIGN_OR_RETURN(const Rational spread,
                            internal::ScoreSpread(request.sensitivity, request.monotone));
  OPTNOISE_RETURN_IF_ERROR(CheckEpsilon(request.epsilon));
  if (request.k < 1) return Invalid("k must be at least 1, not ", request.k);
  if (!std::isfinite(request.threshold)) return Invalid("the threshold is NaN or infinite");
  // Any split is private. This one has the least a^2 + b^2.
  const double shifts = static_cast<double>(request.k) * (request.monotone ? 1 : 2);
  const Rational epsilon = ToRational(request.epsilon);
  const Rational for_threshold = epsilon / ToRational(1 + std::cbrt(shifts * shifts));
  return AboveThreshold(std::make_unique<AboveThreshold::State>(
      AboveThreshold::State{.guarantee = Guarantee::Dp(request.epsilon),
                            .threshold = ToRational(request.threshold),
                            .threshold_scale = ToRational(request.sensitivity) / for_threshold,
                            .value_scale = spread * request.k / (epsilon - for_threshold),
                            .left = request.k}));
}

absl::StatusOr<bool> AboveThreshold::Test(double value) {
  if (!std::isfinite(value)) return Invalid("a value is NaN or infinite");
  return Test(ExactValue(ToRational(value)));
}

absl::StatusOr<bool> AboveThreshold::Test(const ExactValue& value) {
  return InsecureTest(value, SecureBits());
}

absl::StatusOr<bool> AboveThreshold::InsecureTest(const ExactValue& value, BitSource& bits) {
  using internal::Interval;
  const internal::DefaultFloatingPoint environment;
  State& state = *state_;
  if (state.left == 0) {
    return absl::FailedPreconditionError("all k answers 'above' are spent: no more can be tested");
  }
  OPTNOISE_RETURN_IF_ERROR(bits.Prepare());
  const Rational lead =
      value.ToRational() - state.threshold + state.threshold_scale - state.value_scale;
  internal::LazyUniform own;  // e^-E
  while (true) {
    OPTNOISE_RETURN_IF_ERROR(own.Refine(bits));
    if (state.threshold_uniform.words() < own.words()) {
      OPTNOISE_RETURN_IF_ERROR(state.threshold_uniform.Refine(bits));
    }
    const auto exact = [&](const Rational& number) { return Interval(number, own.precision()); };
    const Interval noisy = exact(lead) - exact(state.value_scale) * Log(own.Enclosure());
    const Interval bar = -exact(state.threshold_scale) * Log(state.threshold_uniform.Enclosure());
    if (noisy.CertainlyBelow(bar)) return false;
    if (bar.CertainlyBelow(noisy)) {
      --state.left;
      return true;
    }
  }
}

int64_t AboveThreshold::left() const { return state_->left; }
const Guarantee& AboveThreshold::guarantee() const { return state_->guarantee; }

}  // namespace optnoise
