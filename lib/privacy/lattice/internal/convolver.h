// Composition of lattices by FFT.
#pragma once

#include <cstddef>
#include <cstdint>

#include "optnoise/lib/privacy/lattice/internal/discretise.h"
#include "optnoise/lib/privacy/lattice/internal/fourier.h"

namespace optnoise::internal::accounting {

// Composes lattices whose steps differ by powers of two. It doubles the step whenever a result has
// more than `most_points`, so that time grows with the logarithm of a count.
class Convolver {
 public:
  // Extended precision is several times slower. Tails too heavy to be tilted need it.
  // Each result may add `cut_share` to the mass that has escaped, by giving up its highest losses.
  Convolver(size_t most_points, bool extended, double cut_share)
      : most_points_(most_points), extended_(extended), cut_share_(cut_share) {}

  BulkAndRest Compose(BulkAndRest a, BulkAndRest b);
  BulkAndRest Repeat(BulkAndRest power, int64_t count);
  Lattice Whole(BulkAndRest parts) const;

 private:
  BulkAndRest Square(BulkAndRest parts);
  Lattice ComposeLattices(Lattice a, Lattice b);
  // Coarsened to the most points. A bulk that is then no finer than the rest joins it.
  Lattice Fitted(Lattice lattice) const;
  BulkAndRest Fitted(Lattice bulk, Lattice rest) const;
  Lattice Convolve(const Lattice& a, const Lattice& b);
  double ConvolveExtended(const Lattice& a, const Lattice& b, Lattice& sum);

  size_t most_points_;
  bool extended_;
  double cut_share_;
  Fourier<double> fourier_;
  Fourier<ExtendedReal> extended_fourier_;
};

}  // namespace optnoise::internal::accounting
