// How fine a grid may be, so that the time of a release says next to nothing about its step.
//
// The fallback is slow, and runs when the filter's ball meets the edge of a cell. Given a step that
// spans N cells, that has the chance 2 N r, where r is the ball's radius in steps. It must stay
// below 1e-4 for each step that is drawn in practice. r has two parts:
//
// - Rounding, under 2^-52 (4 k) on step k. Only the first few steps are drawn where N is large, and
//   N <= 2^33 keeps the chance under 7e-5 up to k = 4.
// - The bits not drawn. If one uniform picks both a step of chance p and the place in it, they give
//   2^-64 / p. A second uniform removes that, at the price of its bits.
#pragma once

namespace optnoise::internal::timing {

inline constexpr double kRareStep = 1e-9;  // A step with less chance is not drawn in practice.

// A cell is more than this share of the typical size.
inline constexpr double kLeastCell = 0x1p-21;
inline constexpr double kMostCellsInAStep = 0x1p33;

// The most cells in a step of this chance that one uniform serves. The rounding of its scaled tail,
// under 2^-48, adds less than 1e-5 to the 8e-5.
inline double CellsForOneUniform(double chance) {
  const double cells = 8e-5 * 0x1p63 * chance;
  return cells < 0x1p30 ? cells : 0x1p30;
}

}  // namespace optnoise::internal::timing
