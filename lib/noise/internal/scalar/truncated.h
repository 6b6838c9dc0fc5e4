// Laplace or staircase noise without its far tail, which buys less error for a delta.
//
// Both have Tail(x + s) = e^-epsilon Tail(x), where s is the sensitivity. Cut where the tail is
// tau, the last strip of width s on one side holds tau (e^epsilon - 1) / (2 (1 - tau)) of what is
// left. That is delta for tau = 2 delta / (e^epsilon - 1 + 2 delta), and delta <= 1/2 keeps the
// strip on one side of zero. A shift by up to s leaves at most that strip uncovered, and everywhere
// else the densities keep their ratio, so the noise is (epsilon, delta)-private. Noise that falls
// more slowly than e^-epsilon has less in the strip.
#pragma once

#include <memory>

#include "optnoise/lib/noise/internal/scalar/cuttable.h"

namespace optnoise::internal {

class TruncatedNoise final : public Noise {
 public:
  static constexpr double kMostDelta = 0.5;

  TruncatedNoise(std::shared_ptr<const CuttableNoise> whole, double epsilon, double delta);

  double Density(double size) const override {
    return size > cut_ ? 0 : whole_->Density(size) / kept_;
  }
  double Tail(double size) const override;
  double SizeWithTail(double tail) const override;
  double Mean(const Cost& cost, double from, double to) const override {
    return whole_->Mean(cost, from, std::min(to, cut_)) / kept_;
  }
  double HardBound() const override;
  double TypicalSize() const override;
  Transform InCells(Grid grid) const override;

 private:
  std::shared_ptr<const CuttableNoise> whole_;
  double epsilon_;
  double delta_;
  double dropped_;  // tau
  double kept_;     // 1 - tau
  double cut_;
};

}  // namespace optnoise::internal
