// Turns one group's noisy measurements into figures with error bars. It sees no private value.
//
// A figure that is one measurement has that noise's exact bar. One that mixes several, whose noises
// may depend on each other, takes its bar from a seeded simulation of the noise, with a margin.
#pragma once

#include <absl/status/statusor.h>

#include <array>
#include <vector>

#include "optnoise/mechanisms/queries/released_table.h"
#include "optnoise/mechanisms/statistics/internal/bounded/design.h"

namespace optnoise::internal {

class TotalsEstimator {
 public:
  static absl::StatusOr<TotalsEstimator> For(const BoundedFigures& asked,
                                             const TotalsDesign& design);

  // `place` is a column's.
  Figure Count(const double* noisy) const;
  Figure Sum(size_t place, const double* noisy) const;
  Figure Mean(size_t place, const double* noisy) const;

  FigureForecast CountError() const { return count_error_; }
  FigureForecast SumError(size_t place) const { return sum_errors_[place]; }
  FigureForecast MeanError(size_t place) const;  // Times the group's rows, at its worst.

 private:
  static constexpr int kMeanSteps = 16;

  BoundedFigures asked_;
  TotalsLayout layout_;
  FigureForecast count_error_;
  std::vector<FigureForecast> sum_errors_;  // By column.
  double present_bar_ = 0;                  // Of a mean's number of values.
  double mean_deviation_ = 0;
  // Of TotalsLayout::Column::MeanError at even steps from 0 to 1. It is the same for every mean.
  std::array<double, kMeanSteps + 1> mean_bars_{};
};

}  // namespace optnoise::internal
