// The families of noise side by side for one request, and what to make of them.
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <vector>

#include "optnoise/optimizer/plan.h"
#include "optnoise/tools/cli/noise/noise_options.h"

namespace optnoise::cli {

struct Comparison {
  struct LeftOut {
    std::string mechanism;
    std::string reason;
  };
  double epsilon = 0;
  std::vector<NoisePlan> plans;  // Never empty.
  std::vector<LeftOut> left_out;
  size_t best = 0;

  const NoisePlan* Find(std::string_view mechanism) const;
  // Laplace's expected loss over the plan's. NaN where Laplace cannot serve.
  double Gain(const NoisePlan& plan) const;
};

// Every family or, if the choice names one, that one beside Laplace.
absl::StatusOr<Comparison> CompareAt(const NoiseChoice& noise, double epsilon);
inline constexpr size_t kMostComparedEpsilons = 200;
absl::StatusOr<std::vector<Comparison>> CompareAtEach(const NoiseChoice& noise,
                                                      const std::vector<double>& epsilons);

// A few plain sentences: which noise to use, and how much that matters.
std::string Recommendation(const Comparison& comparison);
std::string LossInWords(const Loss& loss);

}  // namespace optnoise::cli
