// Noise for values that can only rise: each gets its own, and all get one shared draw.
//
// A change that lies near the diagonal can be made by moving the shared draw a little and the
// values' own noise by what is left, which is less than the whole change.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>

#include "optnoise/lib/noise/internal/joint/joint_staircase.h"
#include "optnoise/lib/noise/internal/scalar/gaussian.h"

namespace optnoise::internal {

class SharedGaussianNoise final : public Noise {
 public:
  SharedGaussianNoise(double own_sigma, double shared_sigma, int64_t dimension);

  double Density(double size) const override { return total_.Density(size); }
  double Tail(double size) const override { return total_.Tail(size); }
  double SizeWithTail(double tail) const override { return total_.SizeWithTail(tail); }
  double Moment(double power) const override { return total_.Moment(power); }
  double TypicalSize() const override { return total_.TypicalSize() * GridWideningFor(dimension_); }
  bool independent() const override { return false; }
  double Correlation() const override { return shared_sigma_ * shared_sigma_ / Moment(2); }
  Transform InCells(Grid grid) const override;

 private:
  double own_sigma_;
  double shared_sigma_;
  int64_t dimension_;
  GaussianNoise total_;
};

// Joint noise on a cube, plus its unit times one draw that a shift of 1 changes by e^epsilon: a
// two-sided geometric, or Laplace noise where epsilon is too small to tell them apart.
class SharedCubeNoise final : public Noise {
 public:
  SharedCubeNoise(const RadiusLaw& own, double shared_epsilon, int64_t dimension);

  double Density(double size) const override;
  double Tail(double size) const override;
  double Moment(double power) const override;
  double TypicalSize() const override { return own_.TypicalSize(); }
  bool independent() const override { return false; }
  double Correlation() const override { return SharedVariance() / Moment(2); }
  Transform InCells(Grid grid) const override;

 private:
  double WideSize() const override;
  double SharedVariance() const;
  // The mean of function(size - shared draw).
  double OverShared(double size, absl::FunctionRef<double(double)> function) const;

  JointStaircaseNoise own_;
  double shared_epsilon_;
};

}  // namespace optnoise::internal
