// Composition of lattices by FFT.
#pragma once

#include <complex>
#include <kissfft/kissfft.hh>
#include <map>
#include <vector>

#include "optnoise/lib/privacy/internal/discretise.h"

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

  Lattice Compose(Lattice a, Lattice b);
  Lattice Repeat(Discretised power, int64_t count);

 private:
  void Square(Discretised& power);
  Lattice Fitted(Lattice lattice) const;
  Lattice Convolve(const Lattice& a, const Lattice& b);
  double ConvolveExtended(const Lattice& a, const Lattice& b, Lattice& sum);

  size_t most_points_;
  bool extended_;
  Fourier<double> fourier_;
  Fourier<long double> long_fourier_;
};

}  // namespace optnoise::accounting
