// A count or a sum in tables whose groups are all public. These add up, so all tables of one
// statistic are planned, measured and fitted together.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/optimizer/workloads/internal/workload.h"

namespace optnoise::internal {

struct LinearStatistic {
  // What one row adds.
  double Summand(double value) const {
    return (std::isnan(value) ? 0 : std::clamp(value, low, high)) - centre;
  }
  double MostSummand() const {
    return std::max({std::abs(low - centre), std::abs(high - centre), std::abs(centre)});
  }

  std::string figure;                // "count" or "sum_COLUMN".
  Workload workload;                 // Over the publication's group columns.
  std::optional<size_t> input = {};  // The summed column, among the value columns.
  bool many_rows = false;            // A person may have several.
  double low = -kInfinity;
  double high = kInfinity;
  // Taken from each row, to be added back as a multiple of the published count.
  double centre = 0;
  std::optional<double> person_limit = {};  // On the sizes of a person's totals, if it is given.
  std::optional<int64_t> most_rows = {};    // A person with more has each summand scaled down.
};

}  // namespace optnoise::internal
