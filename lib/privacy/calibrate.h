// Finds the least noise that meets a privacy target.
//
//   // The greatest epsilon for each of 100 Laplace releases that are (1, 1e-6)-DP together.
//   Calibrate([](double each) { return Guarantee::Laplace(each).Repeated(100); },
//             PrivacyTarget::Dp(1, 1e-6), DivideDown(1, 100));
#pragma once

#include <absl/status/statusor.h>

#include <functional>

#include "optnoise/lib/privacy/accountant.h"
#include "optnoise/lib/privacy/guarantee.h"

namespace optnoise {

struct PrivacyTarget {
  enum class Kind { kDp, kAttacker };

  static PrivacyTarget Dp(double epsilon, double delta) { return {Kind::kDp, epsilon, delta}; }
  // No attacker has more than this power at this false-alarm rate.
  static PrivacyTarget Attacker(double power, double false_alarm) {
    return {Kind::kAttacker, power, false_alarm};
  }

  Kind kind = Kind::kDp;
  double most = 0;  // Epsilon, or the power.
  double at = 0;    // Delta, or the false-alarm rate.
};

// The greatest strength that the accountant's upper bound certifies, to within its `tolerance`.
// More strength must mean less privacy. `safe_strength` is one that the caller knows to be safe, or
// 0. The result is either that one, or a greater one whose own guarantee was checked. A
// `first_guess` above the safe strength only saves time.
absl::StatusOr<double> Calibrate(const std::function<Guarantee(double strength)>& all_releases,
                                 const PrivacyTarget& target, double safe_strength = 0,
                                 double tolerance = Accountant::kDefaultTolerance,
                                 double first_guess = 0);

}  // namespace optnoise
