#include "optnoise/tools/cli/add/checked_table.h"

#include <algorithm>
#include <charconv>
#include <limits>
#include <numeric>

#include "optnoise/lib/support/status.h"
#include "optnoise/lib/tables/csv/totals_check.h"

namespace optnoise::cli {
namespace {

constexpr size_t kBatchValues = 1 << 14;
constexpr size_t kBatchBytes = 1 << 19;

absl::StatusOr<std::vector<CheckedTable::Column>> InFileOrder(const TableReader& reader,
                                                              size_t noised) {
  std::vector<CheckedTable::Column> columns;
  for (size_t i = 0; i < reader.columns().size(); ++i) {
    columns.push_back({reader.columns()[i], i < noised, i});
  }
  std::sort(columns.begin(), columns.end(), [&](const auto& a, const auto& b) {
    return reader.position(a.index) < reader.position(b.index);
  });
  for (size_t i = 1; i < columns.size(); ++i) {
    if (reader.position(columns[i - 1].index) != reader.position(columns[i].index)) continue;
    return Invalid("the column '", columns[i].name, "' is named ",
                   columns[i - 1].noised == columns[i].noised
                       ? "twice"
                       : "in both --column and --keep, which would publish it without noise");
  }
  return columns;
}

// Near enough to tell whether a row adds up like a total.
double Roughly(std::string_view decimal) {
  const char* const end = decimal.data() + decimal.size();
  int64_t whole = 0;  // Which is quicker to read.
  if (const auto read = std::from_chars(decimal.data(), end, whole);
      read.ptr == end && read.ec == std::errc()) {
    return static_cast<double>(whole);
  }
  double value = 0;
  std::from_chars(decimal.data(), end, value);
  return value;
}

bool IsInteger(std::string_view decimal) {
  const auto plain = [](char byte) { return byte != '.' && byte <= '9'; };
  if (decimal.size() <= std::numeric_limits<int64_t>::digits10 &&
      std::all_of(decimal.begin(), decimal.end(), plain)) {
    return true;
  }
  const absl::StatusOr<ExactValue> value = ExactValue::FromDecimal(decimal);
  return value.ok() && value->ToInteger();
}

}  // namespace

absl::StatusOr<CheckedTable> CheckTable(TableReader& reader, size_t noised, ValueType type) {
  CheckedTable table;
  OPTNOISE_ASSIGN_OR_RETURN(table.columns, InFileOrder(reader, noised));
  table.noised = noised;
  CellBatch numbers;
  CellBatch kept;
  size_t rows = 0;
  const auto end_batch = [&]() -> absl::Status {
    table.values += static_cast<int64_t>(rows * noised);
    table.batch_rows.push_back(std::exchange(rows, 0));
    OPTNOISE_RETURN_IF_ERROR(numbers.MoveTo(table.numbers));
    return kept.MoveTo(table.kept);
  };
  std::vector<size_t> noised_columns(noised);
  std::iota(noised_columns.begin(), noised_columns.end(), 0);
  TotalsCheck totals(TotalsCheck::Rows::kResults, reader, noised_columns);
  std::vector<double> values(noised);
  while (reader.Next()) {
    if (noised == table.columns.size() && reader.empty_line_above() > 0) {
      return Invalid(reader.name(), ", line ", reader.empty_line_above(),
                     ": the row is empty, and leaving it out would shift the results below it; "
                     "fill it in or remove it, or label the rows with --keep");
    }
    for (const CheckedTable::Column& column : table.columns) {
      if (!column.noised) {
        kept.Push(reader.Text(column.index));
        continue;
      }
      const NumberCell cell = reader.Number(column.index);
      if (cell.kind != NumberKind::kNumber) return reader.NumberError(column.index, cell.kind);
      if (type == ValueType::kInteger && !IsInteger(cell.decimal)) {
        return reader.CellError(column.index, "--integer needs a whole number that fits 64 bits");
      }
      numbers.Push(cell.decimal);
      values[column.index] = Roughly(cell.decimal);
    }
    if (table.labelled_total.ok()) table.labelled_total = totals.See(values);
    if (++rows * noised >= kBatchValues ||
        numbers.size_in_bytes() + kept.size_in_bytes() >= kBatchBytes) {
      OPTNOISE_RETURN_IF_ERROR(end_batch());
    }
  }
  OPTNOISE_RETURN_IF_ERROR(reader.status());
  if (rows > 0) OPTNOISE_RETURN_IF_ERROR(end_batch());
  table.totals_notice = totals.Notice();
  return table;
}

}  // namespace optnoise::cli
