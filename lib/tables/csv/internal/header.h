// Finds a table's header below any title, and with it the dialect. No later row has a say.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "optnoise/lib/tables/csv/internal/record.h"
#include "optnoise/lib/tables/csv/internal/text_window.h"
#include "optnoise/lib/tables/csv/table_format.h"
#include "optnoise/lib/tables/source.h"

namespace optnoise::internal {

inline constexpr int kMostTitleRows = 100;

struct Header {
  // "FILE, line 7, column 'pay'". `column` is an index into the names.
  std::string Place(int64_t on_line, size_t column) const;

  std::string file;
  Dialect dialect;
  DecimalMark decimal = DecimalMark::kEither;
  int64_t line = 0;
  int64_t next_line = 0;
  size_t width = 0;        // Its cells,
  size_t named_width = 0;  // and those up to the last that is not empty.
  std::vector<std::string> names;
  std::vector<size_t> positions;  // Of each name.
};

// The first row that holds every wanted name or, if none is wanted, the first that is not empty.
// Under BadCells::kSkip a row may have any width and so pass for a header: no titles are skipped.
// The window is left at the row after it.
absl::StatusOr<Header> FindHeader(TextWindow& text, const std::vector<std::string>& wanted,
                                  const TableFormat& format, BadCells bad_cells = BadCells::kStop);

}  // namespace optnoise::internal
