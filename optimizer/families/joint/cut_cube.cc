#include <cmath>

#include "optnoise/lib/support/status.h"
#include "optnoise/optimizer/internal/joint_noise.h"

namespace optnoise::internal {
namespace {

// A change to k values, of at most s each, is within s of 0 in each and within k s in all.
absl::StatusOr<FittedNoise> FitCutCube(const NoiseProblem& problem) {
  const int64_t dimension = problem.dimension.value_or(0);
  if (dimension < 3 || dimension > kMostCutCubeDimension) {
    return Invalid("the cut cube needs a dimension from 3 to ", kMostCutCubeDimension);
  }
  const int64_t changed = problem.sensitivity.count();
  // Outside this range it gains under 0.1% on the L1 ball or on the cube.
  const auto size = static_cast<double>(dimension);
  if (changed < 2 || changed >= dimension || 12 * changed < dimension ||
      static_cast<double>(changed) > size / 2 + std::sqrt(size)) {
    return Invalid("it needs the values per person: at least 2, and from a twelfth to about half ",
                   "of the dimension");
  }
  const double bound = problem.sensitivity.bound();
  return FitJoint(problem,
                  {{MakeCutCube(dimension, changed), bound, {{"l1_radius", *problem.L1Bound()}}}},
                  Steps::kIfTheyHelp);
}

}  // namespace

const NoiseForm kCutCubeForm = {"cut-cube", Family::kStaircase, FitCutCube};

}  // namespace optnoise::internal
