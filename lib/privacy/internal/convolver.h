// Composition of lattices by FFT.
#pragma once

#include <complex>
#include <kissfft/kissfft.hh>
#include <map>
#include <utility>
#include <vector>

#include "optnoise/lib/privacy/internal/lattice.h"

namespace optnoise::accounting {

template <class Real>
class Fourier {
 public:
  // Sets the weights of `sum`, and returns a bound on the sum of their round-off.
  double Convolve(const Lattice& a, const Lattice& b, Lattice& sum);

 private:
  std::vector<std::complex<Real>> Transform(const std::vector<std::complex<Real>>& values);

  std::map<size_t, kissfft<Real>> plans_;
};

// Composes lattices whose steps differ by powers of two. It doubles the step whenever a result has
// more than `most_points`, so that time grows with the logarithm of a count.
class Convolver {
 public:
  // Extended precision is several times slower. Tails too heavy to be tilted need it.
  Convolver(size_t most_points, bool extended) : most_points_(most_points), extended_(extended) {}

  Lattice Compose(Lattice a, Lattice b) {
    return Compose(std::move(a), std::move(b), most_points_);
  }
  // The error of a step is multiplied by the repeats still to come. So the first convolutions may
  // have `first_points`, which is halved at every second doubling until it is `most_points`.
  Lattice Repeat(const Lattice& one, int64_t count, size_t first_points);

 private:
  Lattice Compose(Lattice a, Lattice b, size_t points);
  Lattice Convolve(const Lattice& a, const Lattice& b, size_t points);
  double ConvolveExtended(const Lattice& a, const Lattice& b, Lattice& sum);

  size_t most_points_;
  bool extended_;
  Fourier<double> fourier_;
  Fourier<long double> long_fourier_;
};

}  // namespace optnoise::accounting
