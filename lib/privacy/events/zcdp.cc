// Any mechanism that is rho-zCDP: Rényi(t + 1) <= (t + 1) rho for every t > 0, in both directions.
//
// A test is a post-processing, so its power b and false-alarm rate a satisfy, for each t,
//
//   b (b / a)^t + (1 - b) ((1 - b) / (1 - a))^t <= M = e^(t (t + 1) rho).
//
// A mechanism with two outcomes reaches any (a, b) that passes all of these, so no conversion is
// tighter. The left side is convex, and so above its tangent plane where the two ratios are r > 1
// and s < 1. Whatever t, r and s are, that plane is an (epsilon, delta) promise:
//
//   (t + 1) (r^t - s^t) b <= M - (t + 1) s^t + t s^(t + 1) + t (r^(t + 1) - s^(t + 1)) a.
//
// At s = 0 this is the conversion of Canonne, Kamath and Steinke. The searches below only choose
// which planes to use.
#include <algorithm>
#include <cmath>
#include <vector>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/privacy/events/internal/kinds.h"
#include "optnoise/lib/privacy/internal/numerics.h"
#include "optnoise/lib/privacy/trade_off.h"

namespace optnoise::internal::accounting {
namespace {

struct TangentPlane {
  double t;
  double log_r;
  double log_s;
};

// The inequality above, divided by r^t. Each factor is within a few roundings, but for `gap`, whose
// terms cancel, and the exponentials, whose arguments are rounded.
TradeOff::Promise PromiseOf(double rho, const TangentPlane& plane) {
  constexpr double kPlaneMargin = 8 * margin::kOneCall;  // No quantity here takes more calls.
  const auto [t, log_r, log_s] = plane;
  const double log_most = t * (t + 1) * rho;
  const double spread = log_r - log_s;
  const double lost = -std::expm1(t * log_s);
  const double regained = -t * std::exp(t * log_s) * std::expm1(log_s);
  const double gap = lost - regained + kPlaneMargin * (lost + regained * (1 - t * log_s));
  const double log_above = LogAdd(LogSubtract(log_most, 0), std::log(gap));
  const double below = (t + 1) * -std::expm1(-t * spread);
  const double rounding = kPlaneMargin * (8 + std::abs(log_above) + t * log_r);
  const double delta = std::exp(log_above - t * log_r + rounding) / below;
  const double epsilon = log_r + std::log(t * -std::expm1(-(t + 1) * spread) / below);
  return {std::max(epsilon + kPlaneMargin * (8 + log_r), 0.0),
          std::min(delta + margin::kUnderflowedMass, 1.0)};
}

// The plane at the least false-alarm rate that the order t + 1 allows at this power, by Newton's
// method from the ratio at which the first term alone is M.
TangentPlane PlaneAt(double rho, double t, double log_power) {
  const double log_most = t * (t + 1) * rho;
  const double log_miss = LogSubtract(0, log_power);
  TangentPlane plane = {t, (log_most - log_power) / t, 0};
  for (int round = 0; round < 60; ++round) {
    const double log_rate = log_power - plane.log_r;
    plane.log_s = log_miss - std::log1p(-std::exp(log_rate));
    const double first = log_power + t * plane.log_r;
    const double log_sum = LogAdd(first, log_miss + t * plane.log_s);
    const double slope =
        t * (std::exp(first - log_sum) - std::exp(log_rate + (t + 1) * plane.log_s - log_sum));
    const double step = (log_sum - log_most) / slope;
    if (!(std::abs(step) > 1e-7 * plane.log_r && step < plane.log_r)) break;
    plane.log_r -= step;
  }
  return plane;
}

TradeOff ZcdpCurve(double rho) {
  // Past this epsilon, or below a power of 1e-40, the accountant has the Rényi bound itself.
  constexpr double kMostCornerEpsilon = 500;
  constexpr double kFirstProbit = 13.3;
  constexpr int kPlanes = 1024;
  constexpr double kProbitStep = 0.02;
  constexpr double kLeastTilt = 1e-4;
  std::vector<TradeOff::Promise> promises;
  for (int i = 0; i < kPlanes && rho < kMostCornerEpsilon; ++i) {
    const double log_power = LogNormalTail(kFirstProbit - i * kProbitStep);
    const double most_tilt = 1 + 2 * std::sqrt((1 - log_power) / rho);
    const double log_tilt = LeastAt(std::log(kLeastTilt), std::log(most_tilt), [&](double x) {
      return PlaneAt(rho, std::exp(x), log_power).log_r;
    });
    const TangentPlane plane = PlaneAt(rho, std::exp(log_tilt), log_power);
    if (!(plane.log_r > 0 && plane.log_s < 0)) continue;
    const TradeOff::Promise promise = PromiseOf(rho, plane);
    if (promise.epsilon <= kMostCornerEpsilon && promise.delta < 1) promises.push_back(promise);
    if (promise.epsilon == 0) break;  // The rest of the curve is the mirror image.
  }
  return *TradeOff::FromPromises(promises);
}

class ZcdpEvent final : public Event {
 public:
  explicit ZcdpEvent(double rho) : rho_(rho) {}

  absl::Status Check() const override { return CheckStrength("rho", rho_); }
  EventText Text() const override { return {"zcdp", {Field::Up("rho", rho_)}}; }

  LossDistribution Losses() const override {
    constexpr double kLeastCurveRho = 1e-18;  // Below it, rounding would hide the curve.
    if (rho_ == 0) return ThreeLosses(0, 0, 1, 0);
    return ZcdpCurve(std::max(rho_, kLeastCurveRho)).AsGuarantee().event()->Losses();
  }

  // Gaussian noise meets the Rényi bound at every order.
  std::optional<StandIns> stand_ins() const override {
    constexpr double kLeastRoot = 1e-280;  // SqrtUp needs as much.
    if (rho_ == 0) return std::nullopt;
    const double mu = SqrtUp(std::max(2 * rho_, kLeastRoot));
    return StandIns{Guarantee::Gaussian(mu),
                    Guarantee::Gaussian(2 * rho_ < kLeastRoot ? 0 : std::nextafter(mu, 0.0))};
  }

  double additive_rho() const override { return rho_; }

 private:
  double rho_;
};

}  // namespace

std::optional<Guarantee> ReadZcdp(std::string_view name, FieldReader& fields) {
  if (name != "zcdp") return std::nullopt;
  return Guarantee::Zcdp(fields.Up("rho"));
}

}  // namespace optnoise::internal::accounting

namespace optnoise {

Guarantee Guarantee::Zcdp(double rho) {
  return internal::accounting::GuaranteeOf<internal::accounting::ZcdpEvent>(rho);
}

}  // namespace optnoise
