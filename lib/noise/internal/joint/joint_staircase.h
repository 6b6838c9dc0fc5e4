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
#include <optional>
#include <utility>
#include <vector>

#include "optnoise/lib/noise/internal/noise.h"

namespace optnoise::internal {

enum class Body { kCube, kL1Ball, kL2Ball };

class JointStaircaseNoise final : public Noise {
 public:
  // The table behind K takes time with the square of the dimension. Past this, steps gain under
  // 0.1% at any epsilon below 50.
  static constexpr int64_t kMostSteppedDimension = 1024;
  static constexpr int64_t kMostDimension = 65536;

  struct Shape {
    Body body;
    double radius;
    int64_t dimension;
    double epsilon;
    std::optional<double> gamma;  // In (0, 1].
  };
  explicit JointStaircaseNoise(const Shape& shape);

  double Density(double size) const override;
  double Tail(double size) const override;
  double Mean(const Cost& cost, double from, double to) const override;
  double Moment(double power) const override;
  double TypicalSize() const override;
  bool independent() const override { return false; }
  Transform InCells(Grid grid) const override;

  const Shape& shape() const { return shape_; }
  // About the share by which steps can change the mean of a smooth loss.
  double StepEffect() const;

 private:
  // The mean of function(R) for R > from, where R is the norm's bound in units of the radius.
  double OverRadii(double from, absl::FunctionRef<double(double)> function, bool smooth) const;
  // Of the size of one coordinate of a uniform point in the unit body.
  double UnitDensity(double size) const;
  double UnitTail(double size) const;
  double UnitMoment(double power) const;

  Shape shape_;
  double dimension_;
  double unit_peak_;
  double log_total_;  // Of the weights of K.
  // Each likely radius K + gamma with its chance. Empty if the radius is taken as smooth.
  std::vector<std::pair<double, double>> steps_;
};

}  // namespace optnoise::internal
