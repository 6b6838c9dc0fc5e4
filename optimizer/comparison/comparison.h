// The families of noise side by side for one request. It draws nothing and sees no private value.
//
//   absl::StatusOr<std::vector<Comparison>> comparisons =
//       Compare({.request = {.sensitivity = Sensitivity::OneValue(1)}}, {1, 4});
//   std::cout << comparisons->front().recommendation;
#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "optnoise/optimizer/plan.h"

namespace optnoise {

struct ComparisonRequest {
  Request request;  // Its epsilon is not read.
  ValueType type = ValueType::kReal;
  // Any but the best is compared with Laplace alone.
  std::string family = std::string(Family::kBest);
  // The rate at which the attacker is judged. By default, the round one at which the best noise
  // helps the attacker most beside Laplace.
  std::optional<double> false_alarm = {};
  // Gives each family the epsilon at which the attacker has the power that Laplace allows.
  bool equal_power = false;
};

struct Comparison {
  struct LeftOut {
    std::string mechanism;
    std::string reason;
  };

  double epsilon = 0;            // At equal power it is Laplace's, and each plan has its own.
  std::vector<NoisePlan> plans;  // Never empty.
  std::vector<LeftOut> left_out;
  size_t best = 0;
  // If the request names a rate or asks for equal power: the rate, and for each plan the most often
  // that any attacker then detects a person. NaN where the accountant cannot tell.
  std::optional<double> false_alarm;
  std::vector<double> attacker_powers;
  bool equal_power = false;
  // Plain sentences: which noise to use, how much that gains, and what it gives an attacker.
  std::string recommendation;

  const NoisePlan* Find(std::string_view mechanism) const;
  // Laplace's expected loss over the plan's. NaN where Laplace cannot serve.
  double Gain(const NoisePlan& plan) const;
};

inline constexpr size_t kMostComparedEpsilons = 200;

// One comparison for each epsilon. `after_each` is for showing progress.
absl::StatusOr<std::vector<Comparison>> Compare(const ComparisonRequest& asked,
                                                const std::vector<double>& epsilons,
                                                const std::function<void()>& after_each = {});

}  // namespace optnoise
