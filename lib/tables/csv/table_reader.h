// Reads a CSV file row by row, for those who need each cell's text or exact value.
//
//   OPTNOISE_ASSIGN_OR_RETURN(TableReader table, TableReader::FromFile(path, {"city", "pay"}));
//   while (table.Next()) {
//     OPTNOISE_ASSIGN_OR_RETURN(const ExactValue pay, table.Exact(1));
//     Use(table.Text(0), pay);
//   }
//   OPTNOISE_RETURN_IF_ERROR(table.status());
//
// How a cell is read follows from the header and the format alone, and no error quotes a cell.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "optnoise/lib/numbers/exact_value.h"
#include "optnoise/lib/tables/csv/number_kind.h"
#include "optnoise/lib/tables/csv/read_progress.h"
#include "optnoise/lib/tables/csv/table_format.h"

namespace optnoise {

class TableReader {
 public:
  // "-" is standard input. Names match whatever their case and spaces, and may be asked for twice.
  // Without any, the first row that is not empty is the header, and all its columns are read.
  static absl::StatusOr<TableReader> FromFile(const std::string& path,
                                              const std::vector<std::string>& columns,
                                              const TableFormat& format = {});
  static absl::StatusOr<TableReader> FromText(std::string_view text,
                                              const std::vector<std::string>& columns,
                                              const TableFormat& format = {});
  TableReader(TableReader&&) noexcept;
  TableReader& operator=(TableReader&&) noexcept;
  ~TableReader();

  // These two come before the first row. The callback is dropped when the rows end.
  void OnProgress(ReadProgress callback);
  // A row is then not empty if it has a "", as is always so in a table of one column.
  void KeepQuotedEmptyRows();

  // Moves to the next row that is not empty, whose cells in `columns` must be UTF-8. False at the
  // end, and on an error: check status().
  bool Next();
  const absl::Status& status() const;
  // The empty rows so far, without the blank lines that end the file.
  int64_t skipped_rows() const;
  // The line of an empty row just above this one, or 0.
  int64_t empty_line_above() const;

  // `column` is an index into `columns`. Views last until the next row.
  std::string_view Text(size_t column) const;
  bool IsQuotedEmpty(size_t column) const;  // Whether the cell is written as "".
  std::string_view Label() const;  // The row's first cell that is not empty, in any column.
  // These two refuse anything but a finite number. Double rounds to the nearest.
  absl::StatusOr<ExactValue> Exact(size_t column);
  absl::StatusOr<double> Double(size_t column);
  // For callers that accept missing or infinite values. The result lasts until the next call.
  NumberCell Number(size_t column);

  // "FILE, line 7, column 'pay': cause"
  absl::Status CellError(size_t column, std::string_view cause) const;
  absl::Status NumberError(size_t column, NumberKind kind) const;

  int64_t line() const;
  const std::string& name() const;
  const std::vector<std::string>& columns() const;
  size_t position(size_t column) const;  // In the file.
  size_t named_width() const;            // How many columns the file has.
  const TableFormat& format() const;

 private:
  struct State;
  explicit TableReader(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace optnoise
