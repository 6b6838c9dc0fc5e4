// The staircase in several dimensions: density proportional to
// exp(-epsilon * floor(||x|| / radius + 1 - gamma)), in the norm whose unit ball is `body`.
//
// A shift inside the body of that radius changes the norm by at most one step, so the noise is
// epsilon-private for every sensitivity that the body contains. It is uniform on (K + gamma) times
// the body, where K has weight exp(-epsilon k) (k + gamma)^dimension.
//
// Without a gamma the steps are left out: exp(-epsilon ||x|| / radius), the K-norm mechanism of
// Hardt and Talwar, which is private for the same reason.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "optnoise/lib/noise/internal/joint/body.h"

namespace optnoise::internal {

class JointStaircaseNoise final : public Noise {
 public:
  // The table behind K takes time with the square of the dimension. Past this, steps gain under
  // 0.1% at any epsilon below 50.
  static constexpr int64_t kMostSteppedDimension = 1024;
  static constexpr int64_t kMostDimension = 65536;

  JointStaircaseNoise(std::shared_ptr<const Body> body, const RadiusLaw& law);

  double Density(double size) const override;
  double Tail(double size) const override;
  double Mean(const Cost& cost, double from, double to) const override;
  double Moment(double power) const override;
  double TypicalSize() const override;
  bool independent() const override { return false; }
  double Correlation() const override { return body_->Correlation(); }
  Transform InCells(Grid grid) const override { return body_->InCells(law_, grid); }

  const RadiusLaw& law() const { return law_; }
  int64_t dimension() const { return body_->dimension(); }
  // About the share by which steps can change the mean of a smooth loss.
  double StepEffect() const;

 private:
  // The mean of function(R) for R > from, where R is the norm's bound in units of the radius.
  double OverRadii(double from, absl::FunctionRef<double(double)> function, bool smooth) const;

  std::shared_ptr<const Body> body_;
  RadiusLaw law_;
  double dimension_;
  double log_total_;  // Of the weights of K.
  // Each likely radius K + gamma with its chance. Empty if the radius is taken as smooth.
  std::vector<std::pair<double, double>> steps_;
};

}  // namespace optnoise::internal
