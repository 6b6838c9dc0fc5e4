// A privacy-loss distribution on evenly spaced points, with a bound on everything it leaves out.
//
// Each outcome is sent at random to the point above or below its loss, with the chances of
// LogUpperShare. That gives both bounds at once:
//   - The P-masses, read as a pair whose losses are the points, are no more private than the truth.
//   - The P-masses with the true Q-masses are a statistic of the outcome, so every threshold on
//     them is a real attack.
// Both are off by the square of the step. Masses are held times e^(tilt loss), which convolution
// preserves, so that the tail of interest is the bulk and the FFT's round-off is relative to it.
#pragma once

#include <complex>
#include <cstddef>
#include <kissfft/kissfft.hh>
#include <map>
#include <vector>

#include "optnoise/lib/privacy/internal/term.h"

namespace optnoise::accounting {

// Point j has the mass weights[j] exp(log_scale + tilt j step). The weights sum to 1.
struct TiltedMasses {
  std::vector<double> weights;
  double tilt = 0;
  double log_scale = 0;
  double log_scale_error = 0;
  double error = 0;  // Bounds the sum of the weights' errors, at points dropped or kept.

  void Scale(double log_factor);
  void Normalise();
};

// Point j has the loss top - j step, within `drift`.
struct Lattice {
  double top = 0;
  double step = 1;
  double drift = 0;
  TiltedMasses p;
  TiltedMasses q;      // Tilted by 1 more than p, since Q = P e^-loss.
  double escaped = 0;  // P-mass above the top, which upper bounds count as infinite loss.

  size_t size() const { return p.weights.size(); }
};

// One release on `size` points from `top` down. Lower losses are raised to the last point.
Lattice Discretise(const Term& term, Direction direction, double tilt, double top, double step,
                   size_t size);

// Composes lattices whose steps differ by powers of two. It doubles the step whenever a result has
// more than `most_points`, so that time grows with the logarithm of a count.
class Convolver {
 public:
  explicit Convolver(size_t most_points) : most_points_(most_points) {}

  Lattice Compose(Lattice a, Lattice b);
  Lattice Repeat(const Lattice& one, int64_t count);

 private:
  using Spectrum = std::vector<std::complex<double>>;
  Spectrum Transform(const Spectrum& values);
  Lattice Convolve(const Lattice& a, const Lattice& b);

  size_t most_points_;
  std::map<size_t, kissfft<double>> plans_;
};

}  // namespace optnoise::accounting
