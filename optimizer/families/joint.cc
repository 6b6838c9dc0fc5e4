#include <algorithm>
#include <cmath>
#include <vector>

#include "optnoise/lib/noise/internal/joint/joint_staircase.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/optimizer/internal/expected_loss.h"
#include "optnoise/optimizer/internal/families.h"
#include "optnoise/optimizer/internal/gamma.h"

namespace optnoise::internal {
namespace {

using JointShape = JointStaircaseNoise::Shape;

// The bodies that contain every change one person can make, least variance first. All share one
// law for the radius, so a body with several times the least variance wins under no loss.
std::vector<JointShape> ContainingBodies(const Problem& problem, double epsilon) {
  const auto shape = [&](Body body, double radius) {
    return JointShape{body, radius, *problem.dimension, epsilon, std::nullopt};
  };
  const double bound = problem.sensitivity.bound();
  if (problem.sensitivity.shape() == Sensitivity::Shape::kL1) return {shape(Body::kL1Ball, bound)};
  if (problem.sensitivity.shape() == Sensitivity::Shape::kL2) return {shape(Body::kL2Ball, bound)};
  std::vector shapes = {shape(Body::kCube, bound), shape(Body::kL1Ball, *problem.L1Bound()),
                        shape(Body::kL2Ball, problem.L2Bound())};
  const auto variance = [](const JointShape& of) { return JointStaircaseNoise(of).Moment(2); };
  std::stable_sort(shapes.begin(), shapes.end(),
                   [&](const auto& a, const auto& b) { return variance(a) < variance(b); });
  // The cube itself is inside every other candidate.
  const bool all_change = problem.sensitivity.count() == *problem.dimension;
  const double limit = 3 * variance(shapes.front());
  while (shapes.size() > 1 && (all_change || variance(shapes.back()) > limit)) shapes.pop_back();
  return shapes;
}

double JointGamma(const Problem& problem, JointShape shape) {
  if (problem.gamma) return *problem.gamma;
  shape.gamma.reset();
  const JointStaircaseNoise smooth(shape);
  // Rounding only moves the best gamma when the noise is as narrow as a whole number.
  const bool whole = problem.whole && smooth.Moment(1) < 1.5;
  if (smooth.StepEffect() < 1e-5) return 0.5;
  if (!whole && problem.loss.kind() == Loss::Kind::kPower) shape.radius = 1;
  const auto loss_at = [&](double gamma) {
    shape.gamma = gamma;
    return ExpectedLoss(JointStaircaseNoise(shape), problem.loss, whole);
  };
  return SearchGamma(shape.epsilon, loss_at, smooth.StepEffect() < 0.01 ? 1e-2 : 1e-4);
}

absl::StatusOr<Choice> ChooseJoint(const Problem& problem, bool stepped) {
  const auto one_use = [](double epsilon) { return Guarantee::Dp(epsilon, 0); };
  OPTNOISE_ASSIGN_OR_RETURN(const Problem::Share share, problem.ShareEpsilon(1, one_use));
  std::vector<JointShape> shapes = ContainingBodies(problem, share.epsilon);
  // The bodies are compared at the first one's gamma, and another winner then gets its own.
  const std::optional<double> gamma =
      stepped ? std::optional(JointGamma(problem, shapes.front())) : std::nullopt;
  JointShape* best = shapes.data();
  double least = kInfinity;
  for (JointShape& shape : shapes) {
    shape.gamma = gamma;
    if (shapes.size() == 1) break;
    const double loss = ExpectedLoss(JointStaircaseNoise(shape), problem.loss, problem.whole);
    if (loss < least) {
      best = &shape;
      least = loss;
    }
  }
  if (stepped && best != shapes.data()) best->gamma = JointGamma(problem, *best);
  const double norm = best->body == Body::kCube ? kInfinity : best->body == Body::kL1Ball ? 1 : 2;
  Choice choice = {std::make_shared<JointStaircaseNoise>(*best),
                   one_use(share.epsilon),
                   share.delta_used,
                   {{"norm", norm}, {"radius", best->radius}},
                   best->gamma};
  if (stepped) choice.parameters.emplace(choice.parameters.begin(), "gamma", *best->gamma);
  return choice;
}

}  // namespace

absl::StatusOr<Choice> ChooseJointStaircase(const Problem& problem) {
  const int64_t dimension = problem.dimension.value_or(0);
  if (dimension < 2 || dimension > JointStaircaseNoise::kMostSteppedDimension) {
    return Invalid("the joint staircase needs a dimension from 2 to ",
                   JointStaircaseNoise::kMostSteppedDimension);
  }
  return ChooseJoint(problem, true);
}

absl::StatusOr<Choice> ChooseKNorm(const Problem& problem) {
  const int64_t dimension = problem.dimension.value_or(0);
  if (dimension <= JointStaircaseNoise::kMostSteppedDimension ||
      dimension > JointStaircaseNoise::kMostDimension) {
    return Invalid("it stands in for the joint staircase at dimensions from ",
                   JointStaircaseNoise::kMostSteppedDimension + 1, " to ",
                   JointStaircaseNoise::kMostDimension);
  }
  return ChooseJoint(problem, false);
}

}  // namespace optnoise::internal
