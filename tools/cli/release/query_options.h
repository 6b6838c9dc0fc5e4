// The options that describe a query over raw rows.
#pragma once

#include <absl/status/statusor.h>

#include "optnoise/mechanisms/queries/query_spec.h"
#include "optnoise/tools/cli/arguments/arguments.h"

namespace optnoise::cli {

Options QueryOptions();
absl::StatusOr<QuerySpec> ReadQuerySpec(const Arguments& arguments);

}  // namespace optnoise::cli
