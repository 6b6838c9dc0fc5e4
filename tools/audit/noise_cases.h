// One request or more for each form of noise. Every suite that checks all mechanisms reads this.
#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "optnoise/optimizer/plan.h"

namespace optnoise {

struct NoiseCase {
  std::string name;
  std::string form;
  Request request;
  ValueType type = ValueType::kReal;
};

inline void PrintTo(const NoiseCase& test, std::ostream* out) { *out << test.name; }

inline std::vector<NoiseCase> NoiseCases() {
  constexpr ValueType kInteger = ValueType::kInteger;
  const Sensitivity one = Sensitivity::OneValue(1);
  const Sensitivity ten = Sensitivity::OneValue(10);
  const auto joint = [](double epsilon, Sensitivity sensitivity, int64_t dimension) {
    return Request{.epsilon = epsilon, .sensitivity = sensitivity, .dimension = dimension};
  };
  const auto only_adds = [](double epsilon, double delta, int64_t raised, int64_t dimension) {
    return Request{.epsilon = epsilon,
                   .delta = delta,
                   .sensitivity = Sensitivity::Values(raised, 2),
                   .dimension = dimension,
                   .only_adds = true};
  };
  return {
      {"laplace", "laplace", {1, 0, Sensitivity::OneValue(0.3)}},
      {"geometric", "laplace", {0.7, 0, Sensitivity::OneValue(3)}, kInteger},
      {"wide_integer", "laplace", {1, 0, Sensitivity::OneValue(1e12)}, kInteger},
      {"gaussian", "gaussian", {1, 1e-3, one}},
      {"rounded_gaussian", "gaussian", {3, 1e-2, one}, kInteger},
      {"staircase", "plain-staircase", {1, 0, Sensitivity::OneValue(200'000)}},
      {"shallow_staircase", "staircase", {1e-6, 0, one}},
      {"steep_staircase", "staircase", {12, 0, one, Loss::Absolute()}},
      {"fine_truncated_staircase", "truncated-staircase", {12, 1e-3, one, Loss::Absolute()}},
      {"discrete_staircase", "staircase", {3, 0, ten}, kInteger},
      {"truncated_laplace", "truncated-laplace", {0.5, 0.01, one}},
      {"shaped", "shaped", {.epsilon = 4, .delta = 1e-6, .sensitivity = one, .releases = 16}},
      {"shaped_integers", "shaped", {4, 1e-6, Sensitivity::Values(8, 3)}, kInteger},
      {"truncated_geometric", "truncated-laplace", {1, 0.05, Sensitivity::OneValue(2)}, kInteger},
      {"truncated_staircase", "truncated-staircase", {3, 1e-3, one}},
      {"truncated_discrete", "truncated-staircase", {2, 0.02, ten}, kInteger},
      {"cube", "joint-staircase", joint(3, Sensitivity::Values(2, 1), 2)},
      {"long_cube", "joint-staircase", joint(30, Sensitivity::Values(40, 1), 40)},
      {"rounded_cube", "joint-staircase", joint(5, Sensitivity::Values(3, 1), 3), kInteger},
      {"l1_ball", "joint-staircase", joint(10, Sensitivity::L1(1), 2)},
      {"odd_l2_ball", "joint-staircase", joint(6, Sensitivity::L2(2), 3)},
      {"shallow_l2_ball", "joint-staircase", joint(0.01, Sensitivity::L2(1), 4)},
      {"l2_k_norm", "l2-k-norm", {1, 1e-3, Sensitivity::L2(2), {}, 6}},
      {"cut_cube", "cut-cube", joint(1, Sensitivity::Values(4, 1), 10)},
      {"stepped_cut_cube", "cut-cube", joint(8, Sensitivity::Values(2, 3), 4), kInteger},
      {"one_sided_cube", "one-sided-cube", only_adds(3, 0, 3, 3)},
      {"shared_cube", "shared-cube", only_adds(9, 0, 5, 5)},
      {"shared_gaussian", "shared-gaussian", only_adds(2, 1e-3, 5, 7)},
  };
}

}  // namespace optnoise
