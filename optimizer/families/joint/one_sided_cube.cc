#include "optnoise/lib/support/status.h"
#include "optnoise/optimizer/internal/joint_noise.h"

namespace optnoise::internal {
namespace {

// Adding a person moves the values by a point of [0, s]^d, and removing one by its opposite.
absl::StatusOr<FittedNoise> FitOneSidedCube(const NoiseProblem& problem) {
  OPTNOISE_RETURN_IF_ERROR(
      problem.ValuesRaised(JointStaircaseNoise::kMostSteppedDimension).status());
  return FitJoint(problem, {{MakeOneSidedCube(*problem.dimension), problem.sensitivity.bound()}},
                  Steps::kIfTheyHelp);
}

}  // namespace

const NoiseForm kOneSidedCubeForm = {"one-sided-cube", Family::kStaircase, FitOneSidedCube};

}  // namespace optnoise::internal
