// The staircase of Geng and Viswanath: density proportional to
// exp(-epsilon * floor(|x| / step + 1 - gamma)).
//
// Band 0 is |x| < gamma steps, and each further band is one step wide. A shift of at most one step
// crosses at most one edge, so the noise is epsilon-private for one value of that sensitivity.
//
// With edges at half-integers it rounds to the discrete staircase, and with a step of 1 too, to
// the two-sided geometric.
#pragma once

#include <optional>

#include "optnoise/lib/noise/internal/scalar/cuttable.h"

namespace optnoise::internal {

class StaircaseNoise final : public CuttableNoise {
 public:
  // Gamma is in (0, 1].
  StaircaseNoise(double epsilon, double step, double gamma);
  // For whole numbers without scales only. The lowest band holds the whole numbers of size below
  // `width`, for 1 <= width <= step.
  static StaircaseNoise Discrete(double epsilon, double step, double width);
  static StaircaseNoise Geometric(double rate) { return Discrete(rate, 1, 1); }

  double Density(double size) const override;
  double Tail(double size) const override;
  double SizeWithTail(double tail) const override;
  double Mean(const Cost& cost, double from, double to) const override;
  double Moment(double power) const override;
  double TypicalSize() const override;
  bool flat_around_integers() const override { return discrete_; }
  Transform InCellsWithin(Grid grid, TailCut cut) const override;

  double gamma() const { return gamma_; }
  double width() const { return inner_edge_ + 0.5; }  // If discrete.
  // The exact gamma may be a fraction. This is on the side of it that leaks more: toward 1/2.
  double GammaForAccounting() const;

 private:
  double Band(double steps) const;
  // For staircase/timing.h: the chance of the last outer step that is drawn in practice, if any,
  // and the least typical size at which one uniform serves it.
  std::optional<double> RarestOuterStep() const;
  double SizeForOneUniform() const;
  bool OneUniformServes() const;

  double epsilon_;
  double step_;
  double gamma_;
  double outer_;  // The mass of all outer bands beside gamma for the lowest: 1 / (e^epsilon - 1).
  bool discrete_ = false;
  double inner_edge_ = 0;  // If discrete, gamma is exactly inner_edge_ / step_.
};

}  // namespace optnoise::internal
