// Laplace noise: density proportional to exp(-|x| / scale).
#pragma once

#include "optnoise/lib/noise/internal/scalar/cuttable.h"

namespace optnoise::internal {

class LaplaceNoise final : public CuttableNoise {
 public:
  explicit LaplaceNoise(double scale) : scale_(scale) {}

  double Density(double size) const override { return Tail(size) / (2 * scale_); }
  double Tail(double size) const override { return std::exp(-size / scale_); }
  double SizeWithTail(double tail) const override { return 0 - scale_ * std::log(tail); }
  double Moment(double power) const override {
    return std::tgamma(power + 1) * std::pow(scale_, power);
  }
  double TypicalSize() const override { return scale_; }
  Transform InCellsWithin(Grid grid, TailCut cut) const override;

 private:
  double scale_;
};

}  // namespace optnoise::internal
