// The second pass of `add`: noise on a checked table, as one release.
#pragma once

#include "optnoise/mechanisms/additive/mechanism.h"
#include "optnoise/tools/cli/add/checked_table.h"
#include "optnoise/tools/cli/output/output.h"

namespace optnoise::cli {

// Releases and commits the output. The mechanism's dimension is the table's number of values.
template <Releasable T>
absl::Status WriteNoisyTable(CheckedTable& table, const Mechanism<T>& mechanism, Output& output);

}  // namespace optnoise::cli
