// An axis: where values fall on it, and its ticks.
#pragma once

#include <string>
#include <vector>

namespace optnoise::internal {

class AxisScale {
 public:
  // From `least` to `most`, widened if they are equal. A logarithmic scale needs them positive.
  AxisScale(double least, double most, bool logarithmic);

  // With room below and above, as shares of the length.
  AxisScale Padded(double below, double above) const;
  double Share(double value) const;  // 0 at one end, and 1 at the other.
  std::vector<double> Ticks() const;
  static std::string Label(double tick);

 private:
  bool logarithmic_;
  double from_;  // Powers of ten, if logarithmic.
  double to_;
};

}  // namespace optnoise::internal
