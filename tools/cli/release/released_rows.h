// A private table as CSV.
#pragma once

#include <absl/types/span.h>

#include <string>
#include <vector>

#include "optnoise/lib/tables/csv/csv_writer.h"
#include "optnoise/mechanisms/queries/released_table.h"

namespace optnoise::cli {

// The header and the rows. With `intervals`, each figure is followed by its _low and _high.
void WriteReleasedRows(CsvWriter& csv, const std::vector<std::string>& group_columns,
                       const std::vector<std::string>& figure_names,
                       absl::Span<const ReleasedRow> rows, bool intervals);

}  // namespace optnoise::cli
