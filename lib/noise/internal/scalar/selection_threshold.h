// The random threshold behind the group selection of Desfontaines, Voss, Gipson and Mandayam.
//
// A group of n people is kept if the threshold is below n. That has the chance p(n), where p(0) = 0
// and each p(n + 1) is the most that (epsilon, delta)-privacy allows for keeping and for dropping:
//
//   p(n + 1) = min(e^epsilon p(n) + delta, 1 - e^-epsilon (1 - p(n) - delta), 1)
//
// With c = delta / (e^epsilon - 1), the first term multiplies p + c by e^epsilon, and the second
// divides 1 - p + c by it. The first is the lesser while p <= (1 - delta) / (e^epsilon + 1).
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>

namespace optnoise::internal {

struct Transform;

class SelectionThreshold {
 public:
  // Epsilon passes CheckEpsilon, and delta is above 0 and below 1.
  static absl::StatusOr<SelectionThreshold> Create(double epsilon, double delta);

  double Chance(int64_t people) const;
  int64_t SureSize() const;  // The fewest people with a chance of 1.
  // Integer noise on a grid of 1, after which a count of people is negative if it is dropped.
  Transform AsNoise() const;

 private:
  struct Curve;
  SelectionThreshold(double epsilon, double delta) : epsilon_(epsilon), delta_(delta) {}

  double epsilon_;
  double delta_;
  double turn_ = 0;  // The last n whose chance comes from the first term.
};

}  // namespace optnoise::internal
