// Reads a file of raw rows into a query's totals.
#pragma once

#include <absl/status/statusor.h>

#include "optnoise/mechanisms/queries/query.h"
#include "optnoise/tools/cli/release/query_options.h"

namespace optnoise::cli {

absl::StatusOr<PartialResult> AccumulateFile(const Query& query, const QueryOptions& options);

}  // namespace optnoise::cli
