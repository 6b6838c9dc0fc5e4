// Numbers worked out from one draw, which may tell the two inputs apart. Every event of an audit is
// a score above or below some cut.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "optnoise/tools/audit/audit.h"

namespace optnoise::internal {

inline constexpr std::array<std::string_view, 3> kEventKinds = {"threshold", "likelihood-ratio",
                                                                "low-bits"};

struct Score {
  enum Kind : size_t { kThreshold, kLikelihoodRatio, kLowBits };  // Indices into kEventKinds.

  Kind kind;
  std::string name;
  std::function<double(const double* draw)> of;  // Never NaN.
};

// Neither side of `samples` is empty.
std::vector<Score> LearnScores(const NeighbourSamples& samples);

// The scores of the first draws of both sides: enough to place bins, and quick to sort.
std::vector<double> PooledScores(const std::function<double(const double*)>& score,
                                 const NeighbourSamples& samples);

}  // namespace optnoise::internal
