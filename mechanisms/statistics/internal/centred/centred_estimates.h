// The groups' means from noisy CentredTotals, in units from the centre. It is post-processing.
#pragma once

#include <absl/types/span.h>

#include <cstddef>
#include <vector>

#include "optnoise/mechanisms/queries/released_table.h"
#include "optnoise/mechanisms/scaling/internal/limit_choice.h"
#include "optnoise/mechanisms/statistics/internal/allowance.h"

namespace optnoise::internal {

class CentredEstimates {
 public:
  // There is at least one group.
  CentredEstimates(std::vector<double> kept, absl::Span<const double> removed,
                   const IndependentNoise& noise, const PersonLimit& limit);

  Figure Of(size_t group) const;
  // Whether any of them stands out from the noise.
  bool ShowsDistances() const;
  double scaled_away() const { return removed_rows_.likely / (removed_rows_.likely + rows_); }

 private:
  struct Removed {
    double seen = 0;    // Not below 0.
    double likely = 0;  // As much of that as stands out from the noise.
  };
  struct Departure {
    double likelihood;
    double expected;  // Of the group's mean from the table's.
  };

  size_t groups() const { return kept_.size() / 2; }
  double RowsOf(size_t group) const;
  Departure DepartureOf(size_t group, double spread) const;
  double LikeliestSpread() const;

  // All totals are in deviations of the noise on the kept ones.
  std::vector<double> kept_;
  double bar_;
  double removed_deviation_;
  Removed above_;
  Removed below_;
  Removed removed_rows_;
  double rows_ = 0;  // Of the whole table, as is the mean.
  double mean_ = 0;
  double spread_ = 0;  // Of the groups' means.
};

}  // namespace optnoise::internal
