#include "optnoise/lib/tables/csv/internal/row_splitter.h"

#include <algorithm>
#include <utility>

#include "optnoise/lib/support/status.h"
#include "optnoise/lib/tables/csv/internal/plain_lines.h"

namespace optnoise::internal {

bool RowBlock::IsQuotedEmpty(size_t row, size_t position) {
  const uint32_t* const start = &starts[first_cells[row] + position];
  const char* const end = &text[start[1] - 1];
  return Cell(row, position).empty() && std::find<const char*>(&text[start[0]], end, '"') != end;
}

std::string_view RowBlock::Label(size_t row, size_t width) {
  std::string_view label;
  for (size_t position = 0; position < width && label.empty(); ++position) {
    label = Cell(row, position);
  }
  return label;
}

RowSplitter::RowSplitter(TextWindow text, Header header, Multiline multiline, BadCells bad_cells)
    : text_(std::move(text)),
      header_(std::move(header)),
      input_size_(text_.size()),
      multiline_(multiline),
      bad_cells_(bad_cells),
      // There, "" is how programs write a missing value.
      keeps_quoted_empty_rows_(header_.width == 1),
      line_(header_.next_line) {
  // This also bounds how often a line is scanned again after bad rows above it.
  if (multiline_ != Multiline::kYes) {
    header_.dialect.most_multiline_cells = multiline == Multiline::kNo ? 0 : header_.width;
  }
}

void RowSplitter::Fill(RowBlock& block) {
  block.first_cells.clear();
  block.lines.clear();
  block.copies.clear();
  block.empty_rows.clear();
  block.bad_rows = 0;
  block.status = text_.exhausted() ? absl::OkStatus() : text_.Refill();
  used_starts_ = 0;
  buffer_ = text_.unread().data() - text_.offset();
  while (block.status.ok() && DiscardRest() && TakePlainLines(block) && TakeRecord(block)) {
  }
  block.bytes_read = text_.bytes_read();
  block.is_last = !block.status.ok() || text_.exhausted();
  text_.SwapBuffer(block.text);
}

void RowSplitter::MakeRoom(RowBlock& block) const {
  const size_t needed = used_starts_ + text_.unread().size() + kSpareMarks;
  if (block.starts.size() < needed) block.starts.resize(needed + needed / 8);
}

bool RowSplitter::TakePlainLines(RowBlock& block) {
  if (header_.dialect.return_ends_line || in_bad_quotes_) return true;
  const std::string_view text = text_.unread();
  MakeRoom(block);
  if (line_cells_.size() <= text.size()) line_cells_.resize(text.size() + 1);
  const char separator = header_.dialect.separator;
  const uint32_t* const starts = &block.starts[used_starts_];
  const size_t lines = MarkPlainLines(text, separator, text_.offset(), &block.starts[used_starts_],
                                      line_cells_.data());
  const size_t usual_cells = header_.width == header_.named_width ? header_.width : 0;
  size_t taken = 0;
  for (; taken < lines; ++taken, ++line_) {
    const uint32_t first = line_cells_[taken];
    const uint32_t cells = line_cells_[taken + 1] - first;
    // ScanRecord has the limits.
    if (starts[first + cells] - starts[first] > kMostColumns) break;
    const char* const row = buffer_ + starts[first];
    const char opening = row[row[0] == '"' ? 1 : 0];
    if (cells == usual_cells && static_cast<uint8_t>(opening) > '"' && opening != separator) {
      block.first_cells.push_back(used_starts_ + first);
      block.lines.push_back(line_);
    } else if (!TakeRow(block, used_starts_ + first, cells)) {
      return false;
    }
  }
  text_.Consume(starts[line_cells_[taken]] - text_.offset());
  used_starts_ += line_cells_[taken] + 1;
  return true;
}

bool RowSplitter::TakeRecord(RowBlock& block) {
  const std::string_view text = text_.unread();
  if (text.empty()) return false;
  Dialect dialect = header_.dialect;
  if (in_bad_quotes_) dialect.most_multiline_cells = 0;
  ScanRecord(text, text_.exhausted(), dialect, record_);
  if (record_.kind == Record::Kind::kNeedsMore) return false;
  if (record_.kind != Record::Kind::kWhole) {
    // Only a limit can make a bad record of what a writer has quoted.
    const bool is_past_limit = record_.kind == Record::Kind::kPastLimit;
    discarding_ = Discarding::kLine;
    if (is_past_limit && multiline_ == Multiline::kYes) {
      discarding_ = Discarding::kRecord;
    } else if (in_bad_quotes_ || (is_past_limit && multiline_ == Multiline::kChecked)) {
      discarding_ = Discarding::kLineCountingQuotes;
    }
    return Refuse(block, record_.cells(), record_.cause);
  }
  if (record_.line_breaks > 0 && multiline_ == Multiline::kChecked &&
      LinesCouldBeRows(text.substr(0, record_.starts.back() - 1))) {
    discarding_ = Discarding::kLineCountingQuotes;
    const size_t line_end = text.find_first_of(header_.dialect.return_ends_line ? "\r\n" : "\n");
    const auto next_cell = std::upper_bound(record_.starts.begin(), record_.starts.end(), line_end);
    return Refuse(block, next_cell - record_.starts.begin() - 1,
                  Concat("a quote opens here and closes on line ", line_ + record_.line_breaks,
                         ", but these lines could be rows of their own; remove the stray quote, or "
                         "pass --multiline yes if the file's writer quotes its cells"));
  }
  MakeRoom(block);
  const size_t first_cell = used_starts_;
  for (const uint32_t start : record_.starts) block.starts[used_starts_++] = text_.offset() + start;
  const bool go_on = TakeRow(block, first_cell, record_.cells());
  if (in_bad_quotes_)
    in_bad_quotes_ = std::count(text.data(), text.data() + record_.size, '"') % 2 == 0;
  text_.Consume(record_.size);
  line_ += 1 + record_.line_breaks;
  return go_on;
}

bool RowSplitter::TakeRow(RowBlock& block, uint32_t first_cell, size_t cells) {
  const uint32_t* const starts = &block.starts[first_cell];
  const auto is_empty = [&](size_t cell) {
    return CellText(buffer_ + starts[cell], buffer_ + starts[cell + 1] - 1, block.copies).empty();
  };
  size_t filled = cells;
  while (filled > 0 && is_empty(filled - 1)) --filled;
  const char* const end = buffer_ + starts[cells] - 1;
  if (filled == 0 &&
      !(keeps_quoted_empty_rows_ && std::find(buffer_ + starts[0], end, '"') != end)) {
    block.empty_rows.push_back({block.rows(), line_, cells > 1});
    return true;
  }
  // Even an empty cell too many is refused: an unquoted 1,5 may have pushed it there.
  if (cells < header_.named_width || cells > header_.width || filled > header_.named_width) {
    return Refuse(block, std::min(cells, header_.named_width), WidthProblem(cells));
  }
  block.first_cells.push_back(first_cell);
  block.lines.push_back(line_);
  return true;
}

bool RowSplitter::Refuse(RowBlock& block, size_t column, std::string_view cause) {
  if (bad_cells_ == BadCells::kSkip) {
    ++block.bad_rows;
  } else {
    block.status = Invalid(header_.file, ", line ", line_, ", column ", column + 1, ": ", cause);
  }
  return block.status.ok();
}

bool RowSplitter::DiscardRest() {
  if (discarding_ == Discarding::kNothing) return true;
  const std::string_view text = text_.unread();
  size_t at = 0;
  // A line end is seen whole or not at all.
  const size_t spare = text_.exhausted() ? 0 : kMostLineEndBytes;
  while (at + spare < text.size() && discarding_ != Discarding::kNothing) {
    if (text[at] == '"' && discarding_ != Discarding::kLine) in_bad_quotes_ = !in_bad_quotes_;
    const size_t line_end = text[at] > '\r' ? 0 : LineEndSize(text, at, header_.dialect);
    at += std::max<size_t>(line_end, 1);
    if (line_end == 0) continue;
    ++line_;
    if (discarding_ != Discarding::kRecord || !in_bad_quotes_) discarding_ = Discarding::kNothing;
  }
  text_.Consume(at);
  return discarding_ == Discarding::kNothing;
}

// True if every line is empty or has the separators of a row. One short line, such as a note, must
// not hide many rows, so it is also true if most lines have them and three have just that many.
bool RowSplitter::LinesCouldBeRows(std::string_view record) const {
  const char separator = header_.dialect.separator;
  const char* const line_ends = header_.dialect.return_ends_line ? "\r\n" : "\n";
  const std::string empty_bytes = Concat(" \t\r", separator);
  size_t lines = 0;
  size_t wide_enough = 0;
  size_t fitting = 0;
  while (!record.empty()) {
    const std::string_view line = record.substr(0, record.find_first_of(line_ends));
    record.remove_prefix(std::min(line.size() + 1, record.size()));
    if (line.find_first_not_of(empty_bytes) == std::string_view::npos) continue;
    const size_t cells = std::count(line.begin(), line.end(), separator) + 1;
    ++lines;
    wide_enough += cells >= header_.named_width ? 1 : 0;
    fitting += cells >= header_.named_width && cells <= header_.width ? 1 : 0;
  }
  return wide_enough == lines || (fitting >= 3 && 2 * wide_enough > lines);
}

std::string RowSplitter::WidthProblem(size_t cells) const {
  const char* hint = "quote any cell that holds the separator, and name every column";
  if (cells < header_.named_width) {
    hint = "complete the row, or remove it if it is a note";
  } else if (header_.named_width == 1) {
    hint =
        "pass --decimal comma if numbers have decimal commas, or --header-line if that line is a "
        "title";
  }
  return Concat("the row has ", cells, cells == 1 ? " cell" : " cells", ", but the header on line ",
                header_.line, " names ", header_.named_width, "; ", hint);
}

}  // namespace optnoise::internal
