// Chooses noise for a request. It draws nothing and sees no private value.
//
//   absl::StatusOr<NoisePlan> plan = PlanNoise(Family::kBest, request);
//   plan->error().Variance();
#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "optnoise/lib/noise/error_distribution.h"
#include "optnoise/lib/privacy/guarantee.h"
#include "optnoise/optimizer/request.h"

namespace optnoise {

// The names that PlanNoise takes. The staircase and the Gaussian take a joint or truncated form
// where that is better. Each form can also be asked for by name.
struct Family {
  static constexpr std::string_view kBest = "best";
  static constexpr std::string_view kLaplace = "laplace";
  static constexpr std::string_view kGaussian = "gaussian";
  static constexpr std::string_view kStaircase = "staircase";
  static constexpr std::string_view kPlainStaircase = "plain-staircase";  // In no other form.
  static constexpr std::string_view kTruncatedLaplace = "truncated-laplace";
};
std::vector<std::string_view> FamilyNames();

struct NoisePlan {
  // "laplace" (the geometric, for integers), "gaussian", "staircase", "joint-staircase", ...
  std::string mechanism;
  Request request;
  ValueType type = ValueType::kReal;
  std::shared_ptr<const internal::Noise> noise;
  // What all `request.releases` releases use: delta is 0 where the noise needs none.
  double epsilon = 0;
  double delta = 0;
  Guarantee guarantee;  // Of one release, for the accountant.
  // Of one value. With scales, it is the mean over the values, each in its own unit.
  double expected_loss = 0;
  // The noise's own parameters for a report, such as "gamma" and "scale".
  std::vector<std::pair<std::string, double>> parameters;
  std::optional<double> gamma = {};  // Of noise with steps.
  double mu = 0;  // If above 0, it is what the releases use, and epsilon is infinite.

  // The name under which PlanNoise gives this form and no other.
  std::string_view form() const {
    return mechanism == Family::kStaircase ? Family::kPlainStaircase : mechanism;
  }
  std::optional<double> parameter(std::string_view name) const;
  // The error of a value. The index matters only where the request has scales.
  ErrorDistribution error(size_t index = 0) const;
};

absl::StatusOr<NoisePlan> PlanNoise(std::string_view family, const Request& request,
                                    ValueType type = ValueType::kReal);

// Every form of noise side by side, each with its plan or the reason that it cannot serve.
struct Candidate {
  std::string mechanism;
  absl::StatusOr<NoisePlan> plan;
  bool best = false;  // What Family::kBest gives.
};
absl::StatusOr<std::vector<Candidate>> CompareNoise(const Request& request,
                                                    ValueType type = ValueType::kReal);

}  // namespace optnoise
