// Splits the text below a header into blocks of rows, in bounded memory.
//
// No row changes how another is read. A record starts at the start of a line, and only a quote can
// carry it past that line's end:
// - Under Multiline::kNo none does.
// - Under kYes the writer has quoted every cell that needs it, so each record is one of its rows.
// - Under kChecked a record of several lines is bad if each could be a row. A writer that never
//   quotes, and puts no line break in a cell, writes only such lines. So a stray quote is refused
//   or, under BadCells::kSkip, costs its own line alone. If a writer does quote, the quotes of such
//   a record pair up at its end, and until then each line stands alone. So it reaches no other row.
#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "optnoise/lib/tables/csv/internal/header.h"
#include "optnoise/lib/tables/csv/internal/record.h"
#include "optnoise/lib/tables/csv/internal/text_window.h"
#include "optnoise/lib/tables/source.h"

namespace optnoise::internal {

struct RowBlock {
  struct EmptyRow {
    size_t rows_above;  // In this block.
    int64_t line;
    bool has_separator;
  };

  // The cells at one position, which is below the header's named width. Their texts last until the
  // block is filled again.
  struct Column {
    // The cell's bytes in the block, less a CR before its LF and a pair of quotes at its very ends.
    // If they hold no space, tab or quote, that is its text.
    std::string_view Bare(size_t row) const {
      const uint32_t* const start = starts + first_cells[row];
      const char* const first = text + start[0];
      size_t size = start[1] - start[0] - 1;
      if (size > 0 && first[size - 1] == '\r' && first[size] == '\n') --size;
      if (size > 1 && first[0] == '"' && first[size - 1] == '"') return {first + 1, size - 2};
      return {first, size};
    }
    std::string_view Text(size_t row, std::deque<std::string>& unescaped) const {
      const uint32_t* const start = starts + first_cells[row];
      const char* const first = text + start[0];
      const size_t size = start[1] - start[0] - 1;
      if (size > 0 && static_cast<uint8_t>(first[0]) > '"' &&
          static_cast<uint8_t>(first[size - 1]) > ' ') {
        return {first, size};
      }
      return CellText(first, first + size, unescaped);
    }

    const char* text;
    const uint32_t* starts;
    const uint32_t* first_cells;
  };

  size_t rows() const { return lines.size(); }
  Column column(size_t position) const {
    return {text.data(), starts.data() + position, first_cells.data()};
  }
  std::string_view Cell(size_t row, size_t position) { return column(position).Text(row, copies); }
  // Whether the cell is written as "".
  bool IsQuotedEmpty(size_t row, size_t position);
  // The row's first cell that is not empty, among the first `width`.
  std::string_view Label(size_t row, size_t width);

  std::vector<char> text;  // With the padding of a TextWindow.
  std::vector<uint32_t> starts;
  std::vector<uint32_t> first_cells;  // For each row, an index into `starts`.
  std::vector<int64_t> lines;         // For each row.
  std::deque<std::string> copies;
  std::vector<EmptyRow> empty_rows;
  int64_t bad_rows = 0;    // Left out under BadCells::kSkip.
  int64_t bytes_read = 0;  // Of the whole input, so far.
  absl::Status status;     // What went wrong after the last row.
  bool is_last = false;
};

class RowSplitter {
 public:
  // `text` stands at the row after the header.
  RowSplitter(TextWindow text, Header header, Multiline multiline, BadCells bad_cells);

  // A row is then not empty if it has a "", as is always so in a table of one column.
  void KeepQuotedEmptyRows() { keeps_quoted_empty_rows_ = true; }
  // Not to be called after the last block. A block may have no rows.
  void Fill(RowBlock& block);

  const Header& header() const { return header_; }
  int64_t input_size() const { return input_size_; }

 private:
  // Each returns false if the block must end.
  bool TakePlainLines(RowBlock& block);
  bool TakeRecord(RowBlock& block);
  bool TakeRow(RowBlock& block, uint32_t first_cell, size_t cells);
  bool DiscardRest();
  bool Refuse(RowBlock& block, size_t column, std::string_view cause);

  bool LinesCouldBeRows(std::string_view record) const;
  std::string WidthProblem(size_t cells) const;
  void MakeRoom(RowBlock& block) const;

  TextWindow text_;
  Header header_;
  int64_t input_size_;
  Multiline multiline_;
  BadCells bad_cells_;
  bool keeps_quoted_empty_rows_;
  int64_t line_;
  size_t used_starts_ = 0;
  std::vector<uint32_t> line_cells_;
  Record record_;
  const char* buffer_ = nullptr;  // That the block's `starts` refer to.

  // What is left of a bad row, which may be larger than memory.
  enum class Discarding { kNothing, kLine, kLineCountingQuotes, kRecord };
  Discarding discarding_ = Discarding::kNothing;
  bool in_bad_quotes_ = false;  // A bad record has had an odd number of quotes so far.
};

}  // namespace optnoise::internal
