#include <algorithm>
#include <cmath>
#include <vector>

#include "optnoise/lib/support/status.h"
#include "optnoise/optimizer/internal/joint_noise.h"

namespace optnoise::internal {
namespace {

// The balls that contain every change one person can make, least variance first. All share one
// law for the radius, so a ball with several times the least variance wins under no loss.
std::vector<ContainingBody> ContainingBalls(const NoiseProblem& problem, int64_t dimension) {
  const auto cube = [&](double radius) {
    return ContainingBody{MakeCube(dimension), radius, {{"norm", kInfinity}}};
  };
  const ContainingBody l1 = {MakeL1Ball(dimension), *problem.L1Bound(), {{"norm", 1}}};
  const ContainingBody l2 = {MakeL2Ball(dimension), problem.L2Bound(), {{"norm", 2}}};
  const Sensitivity& sensitivity = problem.sensitivity;
  if (sensitivity.kind() == Sensitivity::Kind::kL1) return {l1};
  if (sensitivity.kind() == Sensitivity::Kind::kL2 && !problem.whole) return {l2};
  // The cube itself is inside every other candidate.
  if (sensitivity.count() == dimension) return {cube(sensitivity.bound())};
  std::vector balls = {cube(problem.whole ? std::floor(sensitivity.bound()) : sensitivity.bound()),
                       l1, l2};
  const auto variance = [](const ContainingBody& of) {
    return of.body->Moment(2) * of.radius * of.radius;
  };
  std::stable_sort(balls.begin(), balls.end(),
                   [&](const auto& a, const auto& b) { return variance(a) < variance(b); });
  const double limit = 3 * variance(balls.front());
  while (variance(balls.back()) > limit) balls.pop_back();
  return balls;
}

absl::StatusOr<FittedNoise> FitJointStaircase(const NoiseProblem& problem) {
  const int64_t dimension = problem.dimension.value_or(0);
  if (dimension < 2 || dimension > JointStaircaseNoise::kMostSteppedDimension) {
    return Invalid("the joint staircase needs a dimension from 2 to ",
                   JointStaircaseNoise::kMostSteppedDimension);
  }
  return FitJoint(problem, ContainingBalls(problem, dimension), Steps::kAlways);
}

absl::StatusOr<FittedNoise> FitKNorm(const NoiseProblem& problem) {
  const int64_t dimension = problem.dimension.value_or(0);
  if (dimension <= JointStaircaseNoise::kMostSteppedDimension ||
      dimension > JointStaircaseNoise::kMostDimension) {
    return Invalid("it stands in for the joint staircase at dimensions from ",
                   JointStaircaseNoise::kMostSteppedDimension + 1, " to ",
                   JointStaircaseNoise::kMostDimension);
  }
  return FitJoint(problem, ContainingBalls(problem, dimension), Steps::kNever);
}

}  // namespace

const NoiseForm kJointStaircaseForm = {"joint-staircase", Family::kStaircase, FitJointStaircase};
const NoiseForm kKNormForm = {"k-norm", Family::kStaircase, FitKNorm};

}  // namespace optnoise::internal
