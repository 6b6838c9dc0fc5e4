// An exact amount of privacy, so that 0.1 and 0.9 add up to 1 and no more.
//
//   absl::StatusOr<Budget> cost = Budget::Parse("0.1", "1e-6");
//   MakeBest({.epsilon = cost->EpsilonDown(), .delta = cost->DeltaDown(), ...});
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <string_view>

#include "optnoise/lib/numbers/rational.h"
#include "optnoise/lib/privacy/guarantee.h"

namespace optnoise {

// Either (epsilon, delta)-DP or, if mu_squared is above 0, mu-GDP composed with (0, delta)-DP.
// In the second form epsilon is 0, and delta pays only for outputs that one neighbour can give and
// the other cannot, as from a threshold. It buys no smaller Gaussian noise.
struct Budget {
  Rational epsilon = 0;
  Rational delta = 0;
  Rational mu_squared = 0;

  // Each is a decimal or a fraction such as "1/11". The result passes Check.
  static absl::StatusOr<Budget> Parse(std::string_view epsilon, std::string_view delta = "0");
  // One of epsilon and mu_squared is above 0 and within the range of doubles, and the other is 0.
  // Delta is at least 0 and below 1.
  absl::Status Check() const;

  bool is_gaussian() const { return mu_squared > 0; }
  // What every release that is charged this amount promises.
  Guarantee guarantee() const;

  // What a mechanism that is charged this amount may be given.
  double EpsilonDown() const { return ToDouble(epsilon, Rounding::kDown); }
  double DeltaDown() const { return ToDouble(delta, Rounding::kDown); }
  double MuDown() const;  // Gaussian noise needs sigma >= L2 sensitivity / mu.
  // The greatest epsilon at which any pure mechanism stays within this amount, in either form.
  double PureEpsilonDown() const;

  // The least amount in the Gaussian form that covers every release that this one covers. An
  // epsilon becomes mu = 2 Phi^-1(e^epsilon / (1 + e^epsilon)), rounded up, and delta stays.
  Budget AsGaussian() const;

  friend Budget operator+(const Budget& a, const Budget& b) {
    return {a.epsilon + b.epsilon, a.delta + b.delta, a.mu_squared + b.mu_squared};
  }
  friend Budget operator-(const Budget& a, const Budget& b) {
    return {a.epsilon - b.epsilon, a.delta - b.delta, a.mu_squared - b.mu_squared};
  }
  friend Budget operator*(const Budget& a, const Rational& part) {
    return {a.epsilon * part, a.delta * part, a.mu_squared * part};
  }
  friend bool operator==(const Budget&, const Budget&) = default;
};

// The exact amount as ParseRational reads it: "0.1" or "1e-06" if that is short, and else "1/11".
std::string AmountToString(const Rational& amount);

// The next decimal of so many significant digits, kDown or kUp from an amount that is not negative.
Rational RoundAmount(const Rational& amount, int digits, Rounding rounding);

// The amount that a finite double stands for, so that the parts of a total add up to it: 0.1 is one
// tenth, 1.0 / 11 is 1/11, and 1e-6 / 7 is 1/7000000. It is the decimal that the double prints as,
// unless that is long and a simple fraction is within rounding error. Rounded down to a double, it
// is never above `value`.
Rational AmountFromDouble(double value);

}  // namespace optnoise
