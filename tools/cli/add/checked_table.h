// The first pass of `add`: every cell is checked and put aside, so that the dimension is known and
// no error in the input can come after output has begun. The input is read once, so it may be a
// pipe, and a file that changes meanwhile cannot slip past the checks.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "optnoise/lib/tables/csv/table_reader.h"
#include "optnoise/optimizer/request.h"
#include "optnoise/tools/cli/add/cell_batch.h"

namespace optnoise::cli {

struct CheckedTable {
  struct Column {
    std::string name;
    bool noised;
    size_t index;  // Among the reader's columns.
  };
  std::vector<Column> columns;  // In the file's order.
  size_t noised = 0;            // How many of them.
  int64_t values = 0;
  absl::Status labelled_total;  // An error for the first row that is labelled a total.
  std::optional<std::string> totals_notice;
  std::vector<size_t> batch_rows;  // Each batch is one CellBatch in each of the two spools.
  Spool numbers;                   // As ExactValue::FromDecimal reads them.
  Spool kept;
};

// The reader's first `noised` columns get noise, and the others are kept.
absl::StatusOr<CheckedTable> CheckTable(TableReader& reader, size_t noised, ValueType type);

}  // namespace optnoise::cli
