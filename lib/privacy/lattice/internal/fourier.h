// Convolution of the weights of two lattices by FFT, with a bound on its round-off.
#pragma once

#include <limits>
#include <memory>
#include <type_traits>

#include "optnoise/lib/privacy/lattice/internal/double_double.h"
#include "optnoise/lib/privacy/lattice/internal/lattice.h"

namespace optnoise::internal::accounting {

// Only the 64-bit significand of x86 is both wider than a double's and done in hardware.
using ExtendedReal =
    std::conditional_t<std::numeric_limits<long double>::digits == 64, long double, DoubleDouble>;

template <class Real>  // double, long double or DoubleDouble.
class Fourier {
 public:
  Fourier();
  ~Fourier();

  // Sets the weights of `sum`, and returns a bound on the sum of their round-off, beside the one
  // rounding of each to a double.
  double Convolve(const Lattice& a, const Lattice& b, Lattice& sum);

 private:
  class Transform;
  std::unique_ptr<Transform> transform_;
};

}  // namespace optnoise::internal::accounting
