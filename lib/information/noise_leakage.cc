#include "optnoise/lib/information/noise_leakage.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "optnoise/lib/information/internal/output_cells.h"
#include "optnoise/lib/information/internal/uncertainty.h"
#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/support/status.h"

namespace optnoise {

using internal::SummarizeLeakage;
using internal::Uncertainty;
using internal::VisitOutputCells;

absl::StatusOr<Leakage> MeasureLeakage(const Distribution& prior, absl::Span<const double> values,
                                       const ErrorDistribution& error) {
  if (values.size() != prior.size()) {
    return Invalid("the prior has ", prior.size(), " probabilities for ", values.size(), " values");
  }
  if (values.size() > kMostNoisyValues) {
    return Invalid("the secret has over ", kMostNoisyValues, " values");
  }
  for (const double value : values) {
    if (!std::isfinite(value - values.front())) return Invalid("the values must be finite");
    if (error.integer() && value != std::floor(value)) {
      return Invalid("integer noise needs whole values");
    }
  }
  Uncertainty after;
  VisitOutputCells(prior, values, error,
                   [&](absl::Span<const double> joint) { after += Uncertainty::Of(joint); });
  return SummarizeLeakage(prior, {after});
}

}  // namespace optnoise
