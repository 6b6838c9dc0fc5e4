// Gaussian noise.
#pragma once

#include "optnoise/lib/noise/internal/noise.h"

namespace optnoise::internal {

class GaussianNoise final : public Noise {
 public:
  explicit GaussianNoise(double sigma) : sigma_(sigma) {}

  double Density(double size) const override;
  double Tail(double size) const override;
  double SizeWithTail(double tail) const override;
  double Moment(double power) const override;
  double TypicalSize() const override { return sigma_; }
  Transform InCells(Grid grid) const override;

 private:
  double sigma_;
};

}  // namespace optnoise::internal
