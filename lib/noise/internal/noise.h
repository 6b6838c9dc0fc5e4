// A symmetric, real-valued noise distribution. It knows nothing of privacy budgets or losses.
//
// A family gives its density, its tail and its transform; the rest have numerical defaults that it
// may replace with closed forms. For noise on several values, the figures are those of one value.
#pragma once

#include <vector>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/sampling/internal/grid.h"

namespace optnoise::internal {

struct Transform;

// A function of the size of the noise, to be averaged.
class Cost {
 public:
  virtual ~Cost() = default;
  virtual double At(double size) const = 0;
  virtual double MeanOver(double from, double to) const = 0;
  virtual std::vector<double> Corners() const { return {}; }  // Rising.
};

class PowerCost final : public Cost {
 public:
  explicit PowerCost(double power) : power_(power) {}
  double At(double size) const override;
  double MeanOver(double from, double to) const override;

 private:
  double power_;
};

class Noise {
 public:
  virtual ~Noise() = default;

  virtual double Density(double size) const = 0;  // At +size, and at -size.
  virtual double Tail(double size) const = 0;     // P(|noise| > size)
  // The exact sampler's transform, in cells of the grid.
  virtual Transform InCells(Grid grid) const = 0;
  // The size that the grid has to resolve.
  virtual double TypicalSize() const = 0;

  virtual double SizeWithTail(double tail) const;
  // The integral of cost(|noise|) over from < |noise| < to. Not finite if it diverges.
  virtual double Mean(const Cost& cost, double from, double to) const;
  virtual double Moment(double power) const;  // Of |noise|.
  virtual double HardBound() const { return kInfinity; }
  // Whether the density is constant between neighbouring half-integers.
  virtual bool flat_around_integers() const { return false; }
  // Whether the values of one release get independent noise.
  virtual bool independent() const { return true; }
  virtual double Correlation() const { return 0; }  // Of any two values of one release.

  Grid GridFor(bool integers) const { return Grid::For(integers, TypicalSize()); }
  // The mean of cost(|round(scale * noise)| / scale), and of |round(scale * noise)|^power.
  double RoundedMean(const Cost& cost, double scale = 1) const;
  double RoundedMoment(double power, double scale = 1) const;

 protected:
  // From this size on, Sheppard's corrections for rounding are right to 1e-7, even across steps.
  virtual double WideSize() const { return 24; }

 private:
  double MeanOnMultiples(const Cost& cost, double spacing) const;
};

}  // namespace optnoise::internal
