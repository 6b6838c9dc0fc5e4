// What the accountant spends on a question. Any values give valid bounds: these only decide how
// soon they come, and how close together they are.
#pragma once

#include <algorithm>
#include <cstddef>

namespace optnoise::internal::accounting::effort {

// Work is counted in points, summed over convolutions.
inline constexpr double kWorkOfAQuestion = 1.4e7;
inline constexpr double kWorkOfATerm = 100;  // Spent on each outside the convolutions.
inline constexpr double kWorkOfFirstLattice = 5e5;
inline constexpr double kExtendedCost = 4;  // Of a point in extended precision.

inline constexpr size_t kLeastPoints = 32;  // With fewer, Chernoff's bound is better.
inline constexpr size_t kLeastFirstPoints = 256;
inline constexpr size_t kMostPoints = size_t{1} << 19;
inline constexpr size_t kCorePoints = 128;  // Convolved directly, in extended precision.
inline constexpr size_t kMostSketchedTerms = 2000;

// A search asks thousands of rough questions. Each release adds the error of a step, so a few of
// them need fewer points for the same gap.
inline size_t MostFirstPoints(double tolerance, double releases) {
  constexpr double kRough = 0.05;
  constexpr double kMost = 2048;
  return static_cast<size_t>(tolerance < kRough ? kMost : std::min(48 * releases, kMost));
}

inline constexpr double kFirstGuessOfDelta = 1e-12;
inline constexpr double kMostCutTail = 1e-5;  // Times the tolerance.
// Weight that a new lattice may drop from each end. It is counted as error.
inline constexpr double kTrimmedWeight = 0x1p-50;
inline constexpr double kTrimmedExtendedWeight = 0x1p-62;
inline constexpr double kLeastExtendedRoundOff = 0x1p-58;  // So that trimming goes on.
inline constexpr double kFinestStep = 0x1p-40;             // Relative to the top.

// Cells of loss, over all terms.
inline constexpr double kChernoffCells = 2e5;
inline constexpr double kStandInCells = 2048;
inline constexpr double kMomentCells = 1e6;
inline constexpr double kRhoCells = 3e4;

inline constexpr int kCurveCorners = 8192;
inline constexpr size_t kMostTermsSweptTwice = 5000;
inline constexpr double kExampleTolerance = 0.005;

}  // namespace optnoise::internal::accounting::effort
