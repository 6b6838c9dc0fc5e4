// The one reader of tables. It streams, and yields the columns that were asked for by name.
//
//   OPTNOISE_ASSIGN_OR_RETURN(TableReader table, TableReader::Open(path, {"city", "pay"}, format));
//   while (table.Next()) {
//     OPTNOISE_ASSIGN_OR_RETURN(const ExactValue pay, table.Exact(1));
//     Use(table.Text(0), pay);
//   }
//   OPTNOISE_RETURN_IF_ERROR(table.status());
//
// How a cell is read follows from the header and the format alone, and no error quotes a cell.
// The reader draws its own progress bar.
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <string_view>
#include <vector>

#include "optnoise/lib/numbers/exact_value.h"
#include "optnoise/tools/cli/tables/header.h"

namespace optnoise::cli {

class TableReader {
 public:
  // "-" is standard input. Names match whatever their case and spaces, and may be asked for twice.
  // Without any, the first row that is not empty is the header, and all its columns are read.
  static absl::StatusOr<TableReader> Open(const std::string& path,
                                          const std::vector<std::string>& columns,
                                          const TableFormat& format = {});
  static absl::StatusOr<TableReader> FromText(std::string_view text,
                                              const std::vector<std::string>& columns,
                                              const TableFormat& format = {});

  // Moves to the next row that is not empty. False at the end, and on an error: check status().
  bool Next();
  const absl::Status& status() const { return status_; }
  // From now on a row is not empty if it has a "", as is always so in a table of one column.
  void KeepQuotedEmptyRows() { keeps_quoted_empty_rows_ = true; }
  bool has_quoted_empty_cell() const { return rows_.has_quoted_empty_cell(); }
  // The empty rows so far, without the blank lines that end the file.
  int64_t skipped_rows() const { return skipped_rows_; }

  // `column` is an index into `columns`. Views last until the next row.
  std::string_view Text(size_t column) const { return rows_.cells()[header_.positions[column]]; }
  // These two refuse anything but a finite number. Double rounds to the nearest.
  absl::StatusOr<ExactValue> Exact(size_t column);
  absl::StatusOr<double> Double(size_t column);
  // For callers that accept missing or infinite values. The result lasts until the next call.
  NumberCell Number(size_t column) { return ReadNumberCell(Text(column), decimal_, scratch_); }

  // "FILE, line 7, column 'pay': cause"
  absl::Status CellError(size_t column, std::string_view cause) const {
    return CellError(line(), column, cause);
  }
  absl::Status CellError(int64_t on_line, size_t column, std::string_view cause) const;
  absl::Status NumberError(size_t column, NumberKind kind) const;

  int64_t line() const { return rows_.line(); }
  const std::string& name() const { return rows_.name(); }
  const std::vector<std::string>& columns() const { return header_.names; }
  size_t position(size_t column) const { return header_.positions[column]; }  // In the file.
  size_t named_width() const { return header_.named_width; }  // How many columns the file has.

 private:
  explicit TableReader(RowSplitter rows) : rows_(std::move(rows)) {}
  static absl::StatusOr<TableReader> Start(RowSplitter rows,
                                           const std::vector<std::string>& columns,
                                           const TableFormat& format);
  absl::Status WidthError() const;

  RowSplitter rows_;
  Header header_;
  DecimalMark decimal_ = DecimalMark::kEither;
  bool keeps_quoted_empty_rows_ = false;
  int64_t skipped_rows_ = 0;
  std::string scratch_;
  absl::Status status_;
};

}  // namespace optnoise::cli
