// Epsilon-private joint noise, for a body that contains every change that one person can make.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "optnoise/lib/noise/internal/joint/joint_staircase.h"
#include "optnoise/optimizer/internal/forms.h"

namespace optnoise::internal {

struct ContainingBody {
  std::shared_ptr<const Body> body;
  double radius;
  std::vector<std::pair<std::string, double>> parameters = {};  // Beside gamma and the radius.
};

enum class Steps { kAlways, kNever, kIfTheyHelp };

// The problem's best gamma for that body, or none for noise without steps.
std::optional<double> JointGamma(const NoiseProblem& problem, const ContainingBody& body,
                                 double epsilon, Steps steps);

// What each release may spend, if all that is known of it is its epsilon.
absl::StatusOr<NoiseProblem::Share> PureShare(const NoiseProblem& problem);

// With the best of the bodies, of which the likeliest comes first.
absl::StatusOr<FittedNoise> FitJoint(const NoiseProblem& problem,
                                     const std::vector<ContainingBody>& bodies, Steps steps);

}  // namespace optnoise::internal
