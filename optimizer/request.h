// The public parameters from which noise is chosen. Nothing here may depend on private data.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "optnoise/lib/privacy/sensitivity.h"
#include "optnoise/optimizer/loss.h"

namespace optnoise {

struct Request {
  // Totals for all values and all releases. Epsilon and the sensitivity have no default.
  double epsilon = std::numeric_limits<double>::quiet_NaN();
  double delta = 0;
  Sensitivity sensitivity = {};
  Loss loss = {};
  // How many values are released together. If set, every other length is refused, and the noise
  // may be drawn jointly, which often has much less error.
  std::optional<int64_t> dimension = {};
  // How many times values are released within the total. The mechanism does not count them.
  int64_t releases = 1;
  // A fixed staircase shape in [0, 1], in place of the best one for the loss.
  std::optional<double> gamma = {};
  // One unit for each value, if they differ: the sensitivity then bounds value[i] / scales[i], and
  // the loss is measured in those units. It sets the dimension.
  std::vector<double> scales = {};
  // Adding a person lowers no value, as with counts. Given the values per person and the dimension,
  // part of the noise can then be shared, which leaves as little as a quarter of the variance.
  // Replacing a person is a removal and an addition, so it costs twice.
  bool only_adds = false;
  // If above 0, all releases together are mu-GDP. Leave epsilon and delta unset.
  double mu = 0;
};

enum class ValueType { kReal, kInteger };

}  // namespace optnoise
