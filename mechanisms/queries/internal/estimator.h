// Turns one group's noisy measurements into figures with error bars. It sees no private value.
//
// A figure that is one measurement has that noise's exact bar. One that mixes several, whose noises
// may depend on each other, takes its bar from a seeded simulation of the noise, with a margin.
#pragma once

#include <absl/status/statusor.h>

#include <array>
#include <memory>
#include <vector>

#include "optnoise/mechanisms/queries/internal/design.h"
#include "optnoise/mechanisms/queries/released_table.h"

namespace optnoise {

class Estimator {
 public:
  static absl::StatusOr<Estimator> For(std::shared_ptr<const QueryShape> shape,
                                       const Design& design);

  std::vector<Figure> Figures(const double* noisy) const;

 private:
  static constexpr int kMeanSteps = 16;

  Figure Count(const double* noisy) const;
  Figure Sum(size_t place, const double* noisy) const;
  Figure Mean(size_t place, const double* noisy) const;

  std::shared_ptr<const QueryShape> shape_;
  Layout layout_;
  double count_bar_ = 0;
  std::vector<double> sum_bars_;  // By column, in its units.
  // Of Layout::Column::MeanError at even steps from 0 to 1. It is the same for every mean.
  std::array<double, kMeanSteps + 1> mean_bars_{};
};

}  // namespace optnoise
