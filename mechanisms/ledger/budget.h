// An exact amount of privacy, so that 0.1 and 0.9 add up to 1 and no more.
//
//   absl::StatusOr<Budget> cost = Budget::Parse("0.1", "1e-6");
//   MakeBest({.epsilon = cost->EpsilonDown(), .delta = cost->DeltaDown(), ...});
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <string_view>

#include "optnoise/lib/numbers/rational.h"

namespace optnoise {

struct Budget {
  Rational epsilon = 0;
  Rational delta = 0;

  // Each is a decimal or a fraction such as "1/11". The result passes Check.
  static absl::StatusOr<Budget> Parse(std::string_view epsilon, std::string_view delta = "0");
  // Epsilon is above 0 and within the range of doubles, and delta is at least 0 and below 1.
  absl::Status Check() const;

  // What a mechanism that is charged this amount may be given.
  double EpsilonDown() const { return ToDouble(epsilon, Rounding::kDown); }
  double DeltaDown() const { return ToDouble(delta, Rounding::kDown); }

  friend Budget operator+(const Budget& a, const Budget& b) {
    return {a.epsilon + b.epsilon, a.delta + b.delta};
  }
  friend Budget operator-(const Budget& a, const Budget& b) {
    return {a.epsilon - b.epsilon, a.delta - b.delta};
  }
  friend bool operator==(const Budget&, const Budget&) = default;
};

// The exact amount as ParseRational reads it: "0.1" or "1e-06" if that is short, and else "1/11".
std::string AmountToString(const Rational& amount);

}  // namespace optnoise
