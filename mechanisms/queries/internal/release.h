// The one step from exact totals to a private table. design.h says why it is private.
#pragma once

#include <absl/status/statusor.h>

#include "optnoise/mechanisms/queries/internal/estimator.h"

namespace optnoise {

absl::StatusOr<ReleasedTable> ReleaseTotals(const Design& design, const Estimator& estimator,
                                            const TableTotals& totals);

}  // namespace optnoise
