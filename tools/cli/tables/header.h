// Finds a table's header below any title, and with it the separator. No later row has a say.
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <vector>

#include "optnoise/tools/cli/tables/row_splitter.h"
#include "optnoise/tools/cli/tables/table_format.h"

namespace optnoise::cli {

inline constexpr int kMostTitleRows = 100;

struct Header {
  char separator = ',';
  int64_t line = 0;
  size_t width = 0;        // Its cells,
  size_t named_width = 0;  // and those up to the last that is not empty.
  std::vector<std::string> names;
  std::vector<size_t> positions;  // Of each name.
};

// The first row that holds every wanted name or, if none is wanted, the first that is not empty.
// It stays the splitter's current row.
absl::StatusOr<Header> FindHeader(RowSplitter& rows, const std::vector<std::string>& wanted,
                                  const TableFormat& format);

}  // namespace optnoise::cli
