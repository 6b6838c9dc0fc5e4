// A command's table, read with a progress bar. "-" is standard input.
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <vector>

#include "optnoise/lib/tables/csv/csv_source.h"
#include "optnoise/lib/tables/csv/table_reader.h"

namespace optnoise::cli {

absl::StatusOr<TableReader> OpenTable(const std::string& path,
                                      const std::vector<std::string>& columns,
                                      const TableFormat& format);

// Its bar stays until it is destroyed.
absl::StatusOr<CsvSource> OpenTableSource(const std::string& path, const TableFormat& format);

}  // namespace optnoise::cli
