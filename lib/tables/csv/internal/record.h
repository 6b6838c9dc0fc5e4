// The grammar of one record of delimited text. A record is a line, or several if a quoted cell
// holds a line break.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace optnoise::internal {

inline constexpr size_t kMostCellBytes = 1 << 20;
inline constexpr size_t kMostRowBytes = 4 << 20;
inline constexpr size_t kMostColumns = 100'000;

struct Dialect {
  char separator = ',';
  // LF and CRLF always end a line. Where a CR alone does not, it is part of its cell.
  bool return_ends_line = false;
  // A record that runs over several lines may have this many cells.
  size_t most_multiline_cells = kMostColumns;
};

struct Record {
  enum class Kind { kWhole, kNeedsMore, kMalformed, kPastLimit };
  Kind kind = Kind::kNeedsMore;
  std::string cause;        // If it is malformed or past a limit.
  size_t size = 0;          // With its line end.
  int64_t line_breaks = 0;  // Within its quotes.
  // Cell i is the bytes from starts[i] up to, and without, the byte before starts[i + 1].
  std::vector<uint32_t> starts;

  size_t cells() const { return starts.size() - 1; }
};

// Scans the record that starts `text`, which a line feed must follow in memory.
void ScanRecord(std::string_view text, bool text_is_all, const Dialect& dialect, Record& record);

// The size of the line end that starts at `at`, or 0 if there is none.
size_t LineEndSize(std::string_view text, size_t at, const Dialect& dialect);
inline constexpr size_t kMostLineEndBytes = 3;

// A cell of a whole record without its quotes, and without the spaces outside them. If that takes a
// copy, `copies` holds it.
std::string_view CellText(const char* first, const char* end, std::deque<std::string>& copies);

}  // namespace optnoise::internal
