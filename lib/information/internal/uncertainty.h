// What every leakage measure adds up: the uncertainty about a secret, one observation at a time.
#pragma once

#include <absl/types/span.h>

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "optnoise/lib/information/distribution.h"
#include "optnoise/lib/information/leakage.h"

namespace optnoise::internal {

// part * log2(whole / part), with 0 log 0 = 0. The quotient could overflow; the logarithms cannot.
inline double EntropyTerm(double part, double whole) {
  if (!(part > 0)) return 0;
  const double share = part / whole;
  return -part * (share > 0 ? std::log2(share) : std::log2(part) - std::log2(whole));
}

struct Uncertainty {
  // The share of one observation, from its joint probability with each value of the secret.
  static Uncertainty Of(absl::Span<const double> joint) {
    double total = 0;
    for (const double mass : joint) total += mass;
    Uncertainty result;
    for (const double mass : joint) {
      result.entropy += EntropyTerm(mass, total);
      result.best_guess = std::max(result.best_guess, mass);
    }
    return result;
  }
  Uncertainty& operator+=(const Uncertainty& other) {
    entropy += other.entropy;
    best_guess += other.best_guess;
    return *this;
  }

  double entropy = 0;
  double best_guess = 0;
};

// `stages` holds the uncertainty before any release, and after each. The secret can take `values`.
Leakage SummarizeLeakage(absl::Span<const Uncertainty> stages, size_t values);
Leakage SummarizeLeakage(const Distribution& prior, absl::Span<const Uncertainty> after_each);

}  // namespace optnoise::internal
