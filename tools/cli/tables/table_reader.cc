#include "optnoise/tools/cli/tables/table_reader.h"

#include <charconv>

#include "optnoise/lib/support/status.h"

namespace optnoise::cli {

absl::StatusOr<TableReader> TableReader::Open(const std::string& path,
                                              const std::vector<std::string>& columns,
                                              const TableFormat& format) {
  OPTNOISE_ASSIGN_OR_RETURN(File file, File::OpenToRead(path));
  return Start(RowSplitter(std::move(file)), columns, format);
}

absl::StatusOr<TableReader> TableReader::FromText(std::string_view text,
                                                  const std::vector<std::string>& columns,
                                                  const TableFormat& format) {
  return Start(RowSplitter(text), columns, format);
}

absl::StatusOr<TableReader> TableReader::Start(RowSplitter rows,
                                               const std::vector<std::string>& columns,
                                               const TableFormat& format) {
  TableReader table(std::move(rows));
  OPTNOISE_RETURN_IF_ERROR(table.rows_.Start());
  OPTNOISE_ASSIGN_OR_RETURN(table.header_, FindHeader(table.rows_, columns, format));
  table.decimal_ = format.decimal.value_or(
      table.header_.separator == ',' ? DecimalMark::kUsuallyPoint : DecimalMark::kEither);
  // There, "" is how programs write a missing value.
  if (table.header_.width == 1) table.KeepQuotedEmptyRows();
  return table;
}

bool TableReader::Next() {
  int64_t blank_lines = 0;
  while (status_.ok()) {
    rows_.Advance();
    const RowSplitter::Result result = rows_.Split(header_.separator);
    if (result != RowSplitter::Result::kRow) {
      if (result != RowSplitter::Result::kEnd) status_ = rows_.error();
      return false;
    }
    const absl::Span<const std::string_view> cells = rows_.cells();
    size_t filled = cells.size();
    while (filled > 0 && cells[filled - 1].empty()) --filled;
    if (filled == 0 && !(keeps_quoted_empty_rows_ && rows_.has_quoted_empty_cell())) {
      ++(cells.size() > 1 ? skipped_rows_ : blank_lines);
      continue;
    }
    skipped_rows_ += blank_lines;
    // Even an empty cell too many is refused: an unquoted 1,5 may have pushed it there.
    if (cells.size() >= header_.named_width && cells.size() <= header_.width &&
        filled <= header_.named_width) {
      return true;
    }
    status_ = WidthError();
  }
  return false;
}

absl::Status TableReader::WidthError() const {
  const size_t count = rows_.cells().size();
  const bool too_few = count < header_.named_width;
  const char* hint = "quote any cell that holds the separator, and name every column";
  if (too_few) {
    hint = "complete the row, or remove it if it is a note";
  } else if (header_.named_width == 1) {
    hint =
        "pass --decimal comma if numbers have decimal commas, or --header-line if that line is a "
        "title";
  }
  return Invalid(name(), ", line ", line(), ", column ", std::min(count, header_.named_width) + 1,
                 ": the row has ", count, count == 1 ? " cell" : " cells",
                 ", but the header on line ", header_.line, " names ", header_.named_width, "; ",
                 hint);
}

absl::StatusOr<ExactValue> TableReader::Exact(size_t column) {
  const NumberCell cell = Number(column);
  if (cell.kind != NumberKind::kNumber) return NumberError(column, cell.kind);
  return ExactValue::FromDecimal(cell.decimal);
}

absl::StatusOr<double> TableReader::Double(size_t column) {
  const NumberCell cell = Number(column);
  if (cell.kind != NumberKind::kNumber) return NumberError(column, cell.kind);
  double value = 0;
  const char* const text = cell.decimal.data();
  if (std::from_chars(text, text + cell.decimal.size(), value).ec == std::errc()) return value;
  return ParseDouble(cell.decimal, Rounding::kNearest);  // It underflows.
}

absl::Status TableReader::CellError(int64_t on_line, size_t column, std::string_view cause) const {
  return Invalid(name(), ", line ", on_line, ", column '", header_.names[column], "': ", cause);
}

absl::Status TableReader::NumberError(size_t column, NumberKind kind) const {
  switch (kind) {
    case NumberKind::kNumber:
      return absl::OkStatus();
    case NumberKind::kEmpty:
      return CellError(column, "the cell is empty, where a number is needed");
    case NumberKind::kNaN:
      return CellError(column, "the value is missing or not a number");
    case NumberKind::kInfinity:
    case NumberKind::kNegativeInfinity:
      return CellError(column, "the value is infinite, or too large for a double");
    case NumberKind::kAmbiguous:
      return CellError(column,
                       "the number is ambiguous, since its mark could start decimals or group "
                       "thousands; pass --decimal point or --decimal comma");
    case NumberKind::kOtherMark:
      return CellError(column, decimal_ == DecimalMark::kComma
                                   ? "the number has a decimal point, but --decimal is comma"
                                   : "the number is written for a decimal comma; pass --decimal "
                                     "comma if the whole file is");
    case NumberKind::kText:
      break;
  }
  return CellError(column, "the cell is not a number (remove any unit, currency or percent sign)");
}

}  // namespace optnoise::cli
