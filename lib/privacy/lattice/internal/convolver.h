// Composition of lattices by FFT.
#pragma once

#include <complex>
#include <kissfft/kissfft.hh>
#include <map>
#include <vector>

#include "optnoise/lib/privacy/lattice/internal/discretise.h"

namespace optnoise::internal::accounting {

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
  // Each result may add `cut_share` to the mass that has escaped, by giving up its highest losses.
  Convolver(size_t most_points, bool extended, double cut_share)
      : most_points_(most_points), extended_(extended), cut_share_(cut_share) {}

  Discretised Compose(Discretised a, Discretised b);
  Discretised Repeat(Discretised power, int64_t count);
  Lattice Whole(Discretised parts) const;

 private:
  Discretised Square(Discretised parts);
  Lattice ComposeLattices(Lattice a, Lattice b);
  // Coarsened to the most points. A bulk that is then no finer than the rest joins it.
  Lattice Fitted(Lattice lattice) const;
  Discretised Fitted(Lattice bulk, Lattice rest) const;
  Lattice Convolve(const Lattice& a, const Lattice& b);
  double ConvolveExtended(const Lattice& a, const Lattice& b, Lattice& sum);

  size_t most_points_;
  bool extended_;
  double cut_share_;
  Fourier<double> fourier_;
  Fourier<long double> long_fourier_;
};

}  // namespace optnoise::internal::accounting
