// Measures a design's marginals with exactly sampled noise, where one person adds whole numbers
// whose sizes add up to at most `bound` to the cells of the full cross. That is a mixture of single
// rows, so by the triangle inequality it moves the measurements no further than `bound` rows in one
// cell do. Under geometric and staircase noise a person must be in one cell.
//
// The bases are integer matrices and are applied in integers, so the sampler sees exact values. The
// noise is calibrated here from the design's precisions, each rounded toward more noise, and so
// the privacy loss is at most DesignPrice whatever the search proposed.
#pragma once

#include <absl/numeric/int128.h>
#include <absl/status/statusor.h>

#include <cstdint>
#include <vector>

#include "optnoise/lib/privacy/guarantee.h"
#include "optnoise/optimizer/workloads/internal/design.h"

namespace optnoise::internal {

// A marginal's cells in its bases. No entry of that matrix reaches 2^61.
std::vector<absl::int128> InBases(const WorkloadDesign& design, ColumnSet columns,
                                  std::vector<absl::int128> cells);

// For each of those values, at a bound of 1: its standard deviation under Gaussian noise, and
// under pure noise the histogram that it is in, as an index into HistogramEpsilons.
std::vector<double> GaussianDeviations(const WorkloadDesign& design, const Marginal& marginal);
std::vector<size_t> HistogramOfEachValue(const WorkloadDesign& design, ColumnSet columns);

// The noisy values of one marginal, in its bases. Geometric noise needs a bound of 1.
absl::StatusOr<std::vector<double>> MeasureMarginal(const WorkloadDesign& design,
                                                    const Marginal& marginal, int64_t bound,
                                                    std::vector<absl::int128> cells);

Guarantee GuaranteeOf(const WorkloadDesign& design);

// How many standard deviations hold a fitted figure's error 95% of the time.
double DeviationsInInterval(const WorkloadDesign& design);

}  // namespace optnoise::internal
