// How each family meets a problem. plan.cc lists them.
#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "optnoise/lib/noise/noise.h"
#include "optnoise/lib/privacy/guarantee.h"
#include "optnoise/optimizer/internal/problem.h"

namespace optnoise {

struct Choice {
  std::shared_ptr<const Noise> noise;
  Guarantee guarantee;  // Of one release.
  double delta_used;    // By all releases.
  std::vector<std::pair<std::string, double>> parameters;
};

// Each gives the family's least noise for the problem, or the reason that it has none.
absl::StatusOr<Choice> ChooseLaplace(const Problem& problem);
absl::StatusOr<Choice> ChooseGaussian(const Problem& problem);
absl::StatusOr<Choice> ChooseStaircase(const Problem& problem);
absl::StatusOr<Choice> ChooseJointStaircase(const Problem& problem);
absl::StatusOr<Choice> ChooseKNorm(const Problem& problem);
absl::StatusOr<Choice> ChooseTruncatedStaircase(const Problem& problem);
absl::StatusOr<Choice> ChooseTruncatedLaplace(const Problem& problem);
absl::StatusOr<Choice> ChooseShaped(const Problem& problem);

}  // namespace optnoise
