#include "optnoise/lib/privacy/internal/question.h"

#include <algorithm>
#include <cmath>

#include "optnoise/lib/privacy/gaussian.h"
#include "optnoise/lib/privacy/internal/numerics.h"

namespace optnoise::internal::accounting {
namespace {

Bounds GaussianEpsilon(double mu, double delta) {
  if (delta == 0) return {kInfinity, kInfinity};
  const double below = margin::LogBelow(delta);
  const double above = margin::LogAbove(delta);
  // 50 deviations out, delta is below every positive double.
  const double upper = LeastPassing(0, mu * (mu + 50), [&](double epsilon) {
    return GaussianLogDelta(mu, epsilon).upper <= below;
  });
  const double lower = LeastPassing(
      0, upper, [&](double epsilon) { return GaussianLogDelta(mu, epsilon).lower <= above; });
  return {lower * (1 - margin::kExpOfSum), upper};
}

}  // namespace

Bounds Question::PlainAnswer(Bounds infinite, double top) const {
  if (kind == Kind::kEpsilon) {
    if (given < infinite.lower) return {kInfinity, kInfinity};
    if (given < infinite.upper) return {0, kInfinity};
    return {given == 0 ? top * (1 - margin::kLongSum) : 0, top};
  }
  if (kind == Kind::kDelta) return {infinite.lower, given >= top ? infinite.upper : 1};
  const double line = given == 0 ? 0 : margin::Above(std::exp(top) * given);
  return {std::max(given, infinite.lower), std::min(AddUp(infinite.upper, line), 1.0)};
}

Bounds Question::GaussianAnswer(double mu) const {
  if (kind == Kind::kEpsilon) return GaussianEpsilon(mu, given);
  return kind == Kind::kDelta ? FromLogarithms(GaussianLogDelta(mu, given))
                              : GaussianPower(mu, given);
}

Question Question::AboutFiniteLosses(Bounds infinite) const {
  if (kind != Kind::kEpsilon) return *this;
  return {kind, std::max({given - infinite.upper, given * 1e-15, 1e-305})};
}

}  // namespace optnoise::internal::accounting
