// What the holder of a CSV file can say about it where its header leaves doubt.
#pragma once

#include <cstdint>
#include <optional>

namespace optnoise {

enum class DecimalMark {
  kPoint,         // 1,234.5
  kComma,         // 1.234,5
  kEither,        // Whichever the cell allows. 1.234 and 1,234 are ambiguous.
  kUsuallyPoint,  // A point is decimal, and so is a comma that cannot group. 1,234 is ambiguous.
};

// Whether a quoted cell may run over several lines. In a file that was written without quoting,
// such a cell is two stray quotes with other people's rows between them.
enum class Multiline {
  kChecked,  // Yes, unless those lines could be rows of their own.
  kYes,      // The file's writer quotes every cell that needs it.
  kNo,       // Each line is a row.
};

struct TableFormat {
  std::optional<char> separator = {};
  std::optional<DecimalMark> decimal = {};
  std::optional<int64_t> header_line = {};
  Multiline multiline = Multiline::kChecked;
  bool totals_are_rows = false;  // A row labelled as a total is a row like any other.
  // In a private table, a line that could be a row under a line above it is never the header.
  // Otherwise asking for a column named Ann would tell whether she is in the table.
  bool is_public = false;
};

}  // namespace optnoise
