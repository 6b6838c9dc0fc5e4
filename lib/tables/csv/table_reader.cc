#include "optnoise/lib/tables/csv/table_reader.h"

#include <utility>

#include "optnoise/lib/support/internal/text.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/lib/tables/csv/internal/number_cell.h"
#include "optnoise/lib/tables/csv/internal/row_splitter.h"

namespace optnoise {

struct TableReader::State {
  static absl::StatusOr<TableReader> Start(internal::TextWindow text,
                                           const std::vector<std::string>& columns,
                                           const TableFormat& format) {
    OPTNOISE_ASSIGN_OR_RETURN(internal::Header header, FindHeader(text, columns, format));
    return TableReader(std::make_unique<State>(std::move(text), std::move(header), format));
  }

  State(internal::TextWindow text, internal::Header found, const TableFormat& table_format)
      : splitter(std::move(text), std::move(found), table_format.multiline, BadCells::kStop),
        format(table_format),
        line(header().line),
        cells(header().names.size()) {}

  const internal::Header& header() const { return splitter.header(); }

  void NextBlock() {
    splitter.Fill(block);
    block_is_ascii = internal::IsAscii({block.text.data(), block.text.size()});
    next_row = next_empty_row = 0;
    if (on_progress) status = on_progress(block.bytes_read, splitter.input_size());
  }

  void PassEmptyRows() {
    for (; next_empty_row < block.empty_rows.size(); ++next_empty_row) {
      const internal::RowBlock::EmptyRow& empty = block.empty_rows[next_empty_row];
      if (empty.rows_above > next_row) break;
      ++(empty.has_separator ? skipped_rows : blank_lines);
      empty_line_above = empty.line;
    }
  }

  void TakeRow() {
    row = next_row++;
    line = block.lines[row];
    skipped_rows += std::exchange(blank_lines, 0);
    for (size_t column = 0; column < cells.size(); ++column) {
      const std::string_view cell = block.Cell(row, header().positions[column]);
      cells[column] = cell;
      if (block_is_ascii || internal::IsAscii(cell) || internal::IsUtf8(cell)) continue;
      status = Invalid(header().Place(line, column), ": ", internal::kNotUtf8Cell);
      return;
    }
  }

  internal::RowSplitter splitter;
  TableFormat format;
  ReadProgress on_progress;
  internal::RowBlock block;
  bool block_is_ascii = false;
  size_t row = 0;
  size_t next_row = 0;
  size_t next_empty_row = 0;
  int64_t line;
  std::vector<std::string_view> cells;
  int64_t skipped_rows = 0;
  int64_t blank_lines = 0;
  int64_t empty_line_above = 0;
  std::string scratch;
  absl::Status status;
};

TableReader::TableReader(std::unique_ptr<State> state) : state_(std::move(state)) {}
TableReader::TableReader(TableReader&&) noexcept = default;
TableReader& TableReader::operator=(TableReader&&) noexcept = default;
TableReader::~TableReader() = default;

absl::StatusOr<TableReader> TableReader::FromFile(const std::string& path,
                                                  const std::vector<std::string>& columns,
                                                  const TableFormat& format) {
  OPTNOISE_ASSIGN_OR_RETURN(internal::TextWindow text, internal::TextWindow::FromFile(path));
  return State::Start(std::move(text), columns, format);
}

absl::StatusOr<TableReader> TableReader::FromText(std::string_view text,
                                                  const std::vector<std::string>& columns,
                                                  const TableFormat& format) {
  return State::Start(internal::TextWindow::FromText(std::string(text)), columns, format);
}

void TableReader::OnProgress(ReadProgress callback) { state_->on_progress = std::move(callback); }
void TableReader::KeepQuotedEmptyRows() { state_->splitter.KeepQuotedEmptyRows(); }

bool TableReader::Next() {
  State& state = *state_;
  state.empty_line_above = 0;
  while (state.status.ok()) {
    state.PassEmptyRows();
    if (state.next_row < state.block.rows()) {
      state.TakeRow();
      if (state.status.ok()) return true;
    } else if (state.block.is_last) {
      state.status = state.block.status;
      break;
    } else {
      state.NextBlock();
    }
  }
  state.on_progress = nullptr;
  return false;
}

const absl::Status& TableReader::status() const { return state_->status; }
int64_t TableReader::skipped_rows() const { return state_->skipped_rows; }
int64_t TableReader::empty_line_above() const { return state_->empty_line_above; }

std::string_view TableReader::Text(size_t column) const { return state_->cells[column]; }
bool TableReader::IsQuotedEmpty(size_t column) const {
  return state_->block.IsQuotedEmpty(state_->row, position(column));
}
std::string_view TableReader::Label() const {
  return state_->block.Label(state_->row, named_width());
}

NumberCell TableReader::Number(size_t column) {
  return internal::ReadNumberCell(Text(column), state_->header().decimal, state_->scratch);
}

absl::StatusOr<ExactValue> TableReader::Exact(size_t column) {
  const NumberCell cell = Number(column);
  if (cell.kind != NumberKind::kNumber) return NumberError(column, cell.kind);
  return ExactValue::FromDecimal(cell.decimal);
}

absl::StatusOr<double> TableReader::Double(size_t column) {
  const NumberCell cell = Number(column);
  if (cell.kind != NumberKind::kNumber) return NumberError(column, cell.kind);
  return internal::NearestDouble(cell.decimal);
}

absl::Status TableReader::CellError(size_t column, std::string_view cause) const {
  return Invalid(state_->header().Place(line(), column), ": ", cause);
}

absl::Status TableReader::NumberError(size_t column, NumberKind kind) const {
  return CellError(column, internal::NumberProblem(Text(column), kind, state_->header().decimal));
}

int64_t TableReader::line() const { return state_->line; }
const std::string& TableReader::name() const { return state_->header().file; }
const std::vector<std::string>& TableReader::columns() const { return state_->header().names; }
size_t TableReader::position(size_t column) const { return state_->header().positions[column]; }
size_t TableReader::named_width() const { return state_->header().named_width; }
const TableFormat& TableReader::format() const { return state_->format; }

}  // namespace optnoise
