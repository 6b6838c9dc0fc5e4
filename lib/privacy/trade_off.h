// A trade-off curve (Dong, Roth and Su): the most power that any test of "is this person in the
// data?" has at each false-alarm rate. The paper's f(alpha) is 1 - Power(alpha).
//
//   absl::StatusOr<TradeOff> curve = TradeOff::Of(Guarantee::Laplace(1));
//   absl::StatusOr<TradeOff> family = curve->ForGroup(4);
//   family->Power(0.05);
//
// It is a symmetric polygon that never understates the power. A Gaussian curve also keeps its mu,
// and stays exact. To sample a curve, compose it or convert it to another measure, hand
// AsGuarantee() to an Accountant.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <functional>
#include <vector>

#include "optnoise/lib/privacy/guarantee.h"

namespace optnoise {

class TradeOff {
 public:
  struct Promise {
    double epsilon;
    double delta;
  };
  struct Corner {
    double false_alarm;
    double power;
  };
  enum class Order { kEqual, kMorePrivate, kLessPrivate, kIncomparable };

  static absl::StatusOr<TradeOff> Of(const Guarantee& guarantee);
  // What holds when all these (epsilon, delta) promises do. Every symmetric curve is a limit of
  // such.
  static absl::StatusOr<TradeOff> FromPromises(const std::vector<Promise>& promises,
                                               Neighbours neighbours = Neighbours::kAddRemove);

  // Arguments are clamped to [0, 1].
  double Power(double false_alarm) const;
  double FalseAlarm(double power) const;  // The least at which that power can be had.

  // The Blackwell order: more private means no more power at any rate. The `tolerance` is relative
  // to the attacker's advantage, power - false_alarm, at that rate. Between two curves that both
  // have power at rate 0, which is how a polygon ends a Gaussian tail, 1e-25 is also let pass.
  absl::StatusOr<Order> Compare(const TradeOff& other, double tolerance = 1e-4) const;
  // For data sets that differ in up to `size` people (the paper's Theorem 2.14).
  absl::StatusOr<TradeOff> ForGroup(int64_t size) const;
  // E_Q[f(P / Q)] for a convex f with f(1) = 0. It leaves out power below 1e-25 at rate 0, which is
  // where a polygon ends the tails of Gaussian noise, so it is a close estimate and no bound.
  double Divergence(const std::function<double(double)>& f) const;

  // From the rate 0 to where false_alarm + power = 1. The rest is their mirror image.
  std::vector<Corner> Corners() const;
  Guarantee AsGuarantee() const;
  Neighbours neighbours() const { return neighbours_; }

 private:
  friend class Accountant;

  // power <= intercept + slope false_alarm at every rate. It is the lowest line from `start` on.
  struct Line {
    double intercept;
    double slope;
    double start = 0;
    double At(double false_alarm) const;
  };
  TradeOff(std::vector<Line> steep, Neighbours neighbours);
  TradeOff(double mu, Neighbours neighbours);
  double PolygonPower(double rate) const;
  TradeOff After(const TradeOff& inner) const;

  std::vector<Line> lines_;  // The steep half, then its mirror image.
  Neighbours neighbours_;
  double mu_ = 0;  // If positive, the curve is that of mu-GDP, and the lines only enclose it.
};

}  // namespace optnoise
