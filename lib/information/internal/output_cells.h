// A noisy number as a finite channel: the line of outputs, cut finely enough to lose next to
// nothing.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/types/span.h>

#include "optnoise/lib/information/distribution.h"
#include "optnoise/lib/noise/error_distribution.h"

namespace optnoise::internal {

// Takes one cell's joint probability with each value of the secret.
using CellVisitor = absl::FunctionRef<void(absl::Span<const double> joint)>;

void VisitOutputCells(const Distribution& prior, absl::Span<const double> values,
                      const ErrorDistribution& error, CellVisitor visit);

}  // namespace optnoise::internal
