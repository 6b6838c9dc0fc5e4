// One kind of release in a composition, with its sampling applied, cut into cells of loss.
#pragma once

#include <cstdint>
#include <vector>

#include "optnoise/lib/privacy/bounds.h"
#include "optnoise/lib/privacy/events/internal/loss_distribution.h"

namespace optnoise::internal::accounting {

// Sampling at rate q turns the pair (P, Q) into
//   kRemove     (qP + (1 - q)Q, Q): the person is in the first data set only;
//   kAdd        (P, (1 - q)P + qQ): in the second only (Zhu, Dong and Wang 2022, Theorem 11);
//   kSymmetric  the first for positive losses and the second for negative ones, which is C_q(f) of
//               Dong, Roth and Su, Theorem 4.2, for fixed-size samples.
// One pair of data sets has the same direction in every release.
enum class Direction { kRemove, kAdd, kSymmetric };

// A set of outcomes whose losses lie in [low, high].
struct Cell {
  double log_p;
  double log_q;
  double loss;  // log_p - log_q, rounded up; exact if low = high.
  double low;
  double high;
};

// The parts of a cell's P-mass that go to each end, when both its P-mass and its Q-mass are
// moved to two ends `width` apart and its loss is `above` the lower one. The result can be merged
// back into the cell, so it is no more private (Doroshenko et al. 2022).
double LogUpperShare(double above, double width);
double LogLowerShare(double above, double width);

struct Term {
  // A sampled mass below this may have underflowed, so it serves only as an upper bound.
  static constexpr double kLeastSureMass = 1e-289;

  LossDistribution pair;
  double rate = 1;
  int64_t count = 1;

  // The loss after sampling, and back.
  double SampledLoss(double loss, Direction direction) const;
  double UnsampledLoss(double loss, Direction direction) const;
  // The greatest finite loss, rounded up: infinite for Gaussian noise.
  double Top(Direction direction) const;
  double InfiniteMass(Direction direction) const;
  // Losses before sampling outside which each side has a P-mass of about `tail` at most.
  Bounds LossRange(double tail, Direction direction) const;

  // All finite losses, cut at these rising losses before sampling. Only a Gaussian cell above the
  // last cut, if there is one, has an infinite `high`.
  std::vector<Cell> Cells(std::vector<double> cuts, Direction direction) const;
  std::vector<Cell> EvenCells(Bounds range, int cells, Direction direction) const;
  // For cells with losses up to `extent` in size: the error of a loss, and of a mass's logarithm.
  double LossError(double extent) const;
  double LogMassError(double log_mass) const;
};

}  // namespace optnoise::internal::accounting
