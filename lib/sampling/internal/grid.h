// The public set of outputs: the multiples of a power of two.
#pragma once

#include <algorithm>
#include <cmath>

namespace optnoise::internal {

struct Grid {
  // Fine enough to add under 1e-12 to the variance, and coarse enough that the filter, which is
  // good to about 2^-46, rarely meets a boundary.
  static constexpr int kBitsBelowNoise = 20;

  // Within this exponent, no cell that the filter is sure of overflows or is subnormal.
  static constexpr int kMostExponent = 900;

  static Grid ForReals(double typical_size) { return {std::ilogb(typical_size) - kBitsBelowNoise}; }
  // 1, unless the noise is over 2^21 wide. The sampler then draws the low bits apart, uniformly.
  static Grid ForIntegers(double typical_size) {
    return {std::clamp(ForReals(typical_size).exponent, 0, 62)};
  }
  static Grid For(bool integers, double typical_size) {
    return integers ? ForIntegers(typical_size) : ForReals(typical_size);
  }
  double spacing() const { return std::ldexp(1.0, exponent); }

  int exponent = 0;
};

}  // namespace optnoise::internal
