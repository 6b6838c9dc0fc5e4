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

#include <cstddef>
#include <vector>

namespace optnoise::internal::accounting {

// Point j has the mass weights[j] exp(log_scale + tilt j step). The weights sum to 1.
struct TiltedMasses {
  std::vector<double> weights;
  double tilt = 0;
  double log_scale = 0;
  double log_scale_error = 0;  // Also covers errors that are relative to each weight.
  double error = 0;            // Bounds the sum of the weights' errors, at points dropped or kept.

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
  double LossAt(size_t j) const { return top - static_cast<double>(j) * step; }
  double bottom() const { return LossAt(size() - 1); }
};

// Drops weight up to `allowance` from each end, and counts it as error.
void Trim(Lattice& lattice, double allowance);
// Lets the highest losses escape, up to a P-mass of `allowance`. Attacks then ignore them.
void CutTop(Lattice& lattice, double allowance);
// Doubles the step. Every other point stays, and the rest are shared between their neighbours.
void Coarsen(Lattice& lattice);
// Doubles the step until it reaches `step`, keeping the points that are in line with `loss`.
void CoarsenTo(double step, double loss, Lattice& lattice);
// The masses of two exclusive sets of outcomes together, on about `most_points` at most. The points
// of the coarser one should continue those of the finer: any mismatch counts as drift.
Lattice Unite(Lattice a, Lattice b, size_t most_points);

}  // namespace optnoise::internal::accounting
