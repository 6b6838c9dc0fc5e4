// The hourglass of Kulesza, Suresh and Wang: noise on a sum of values from [0, 1] and their count.
//
// The sum gets staircase noise Z. The count gets the whole number M = K + G, where K is the signed
// band that Z lies in and G is two-sided geometric. Their density is proportional to
// exp(-epsilon (|K| + |M - K|)).
//
// One more row moves (Z, M) by (t, 1) with t in [0, 1], so K rises by 0, by 1, or from -1 to 1.
// Then only M - K, only K, or only M - K changes in size, and by 1: the noise is epsilon-private
// for one row. It hides nothing of a count that moves by a fraction of its step, so the step cannot
// be widened to several rows. Those cost epsilon each.
//
// M - Z, the noise on the sum of 1 - value, is the same staircase. At the gamma with the least
// variance the two are uncorrelated.
#pragma once

#include "optnoise/lib/noise/internal/scalar/staircase.h"
#include "optnoise/lib/privacy/guarantee.h"

namespace optnoise::internal {

class HourglassNoise {
 public:
  // Gamma is in (0, 1].
  HourglassNoise(double epsilon, double gamma) : epsilon_(epsilon), gamma_(gamma) {}

  // For one row. The loss is always epsilon in size, so nothing tighter holds.
  Guarantee guarantee() const { return Guarantee::Dp(epsilon_); }
  StaircaseNoise OfSum() const { return {epsilon_, 1, gamma_}; }
  // The variance of on_sum * Z + on_count * M.
  double Variance(double on_sum, double on_count) const;
  // Two outputs: Z in cells of the grid, then M in cells of 1.
  Transform InCells(Grid grid) const;

 private:
  double epsilon_;
  double gamma_;
};

}  // namespace optnoise::internal
