// Finds privately where a column's values lie, in the whole table and with no bounds to start from.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "optnoise/lib/random/bit_source.h"
#include "optnoise/mechanisms/statistics/internal/allowance.h"
#include "optnoise/mechanisms/statistics/internal/ranks/value_grid.h"

namespace optnoise::internal {

struct Location {
  double centre;  // About the median.
  double scale;   // About the median distance from it, among the other values. Above 0.
  bool scale_is_guessed = false;  // Too few values differ from the centre to tell.
};

// Each step takes as little of the allowance as the table's size permits, and later steps depend
// only on earlier outputs. All steps together take two thirds at most. It needs
// DefaultFloatingPoint.
class Locator {
 public:
  Locator(const std::vector<Histogram>& groups, const GroupTotals& totals, Allowance allowance,
          BitSource& bits);
  // One person has at most the weight `reach` in the table.
  Locator(Histogram table, double reach, Allowance allowance, BitSource& bits);

  // Nothing if there are too few rows, or if it would take more than `worth` of the allowance.
  absl::StatusOr<std::optional<Location>> Locate(double worth = 1);
  // The scale is the median of distances(centre): values above 0, within the same reach.
  absl::StatusOr<std::optional<Location>> LocateBy(
      absl::FunctionRef<Histogram(double centre)> distances, double worth = 1);
  // How far the bulk of the values reaches below the centre, and above it.
  absl::StatusOr<std::pair<double, double>> Reaches(const Location& location);

  Allowance Rest() const { return allowance_.Share(1 - spent_); }

 private:
  double ShareForRange(double range) const;
  Allowance Spend(double share);
  // Infinite if there are too few rows. Tries again with more, as long as `most` is not passed.
  absl::StatusOr<double> Median(const Histogram& histogram, int64_t low, double most);

  Histogram table_;
  double reach_;  // In weight. Pooling the groups adds up a person's weights in them.
  Allowance allowance_;
  BitSource& bits_;
  double spent_ = 0;
  double range_ = 0;  // The bounded range that a median is thought to need.
};

// The note on figures that are blank because their column could not be located.
std::string TooFewForBounds(std::string_view column);

}  // namespace optnoise::internal
