// From counted reports to the share of people in each category. It costs no further privacy.
//
//   absl::StatusOr<std::vector<ShareEstimate>> shares = EstimateShares(counts);
#pragma once

#include <absl/status/statusor.h>
#include <absl/types/span.h>

#include <cstdint>
#include <vector>

#include "optnoise/mechanisms/response/report_counts.h"

namespace optnoise {

struct ShareEstimate {
  double share = 0;  // Unbiased, and so at times below 0 or above 1.
  // Holds the true share with at least the confidence asked for, for this category alone: both the
  // respondents' own, and that of a population from which they were drawn at random.
  double low = 0;
  double high = 0;
  double projected = 0;  // See ProjectOntoShares.
};

absl::StatusOr<std::vector<ShareEstimate>> EstimateShares(const ReportCounts& counts,
                                                          double confidence = 0.95);
// The unbiased shares alone, which skips the work of the intervals.
absl::StatusOr<std::vector<double>> UnbiasedShares(const ReportCounts& counts);
// The nearest shares that are not negative and sum to 1. They are never further from the truth in
// total squared error, but they are biased: do not average them over surveys.
absl::StatusOr<std::vector<double>> ProjectOntoShares(absl::Span<const double> shares);

// How many people bring half the width of every interval within `margin`, whatever they answer.
absl::StatusOr<int64_t> RespondentsNeeded(const ResponseProtocol& protocol, double margin,
                                          double confidence = 0.95);

// False if no answers at all would give these counts with a chance of 1e-9, which suggests another
// epsilon or protocol, or answers that were never randomized.
bool CountsArePlausible(const ReportCounts& counts);

}  // namespace optnoise
