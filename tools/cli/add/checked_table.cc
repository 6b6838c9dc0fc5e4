#include "optnoise/tools/cli/add/checked_table.h"

#include <algorithm>
#include <limits>

#include "optnoise/lib/support/status.h"

namespace optnoise::cli {
namespace {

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
  for (; table.numbers.status().ok() && table.kept.status().ok() && reader.Next(); ++table.rows) {
    for (const CheckedTable::Column& column : table.columns) {
      if (!column.noised) {
        table.kept.Push(reader.Text(column.index));
        continue;
      }
      const NumberCell cell = reader.Number(column.index);
      if (cell.kind != NumberKind::kNumber) return reader.NumberError(column.index, cell.kind);
      if (type == ValueType::kInteger && !IsInteger(cell.decimal)) {
        return reader.CellError(column.index, "--integer needs a whole number that fits 64 bits");
      }
      table.numbers.Push(cell.decimal);
    }
  }
  OPTNOISE_RETURN_IF_ERROR(reader.status());
  OPTNOISE_RETURN_IF_ERROR(table.numbers.EndPushing());
  OPTNOISE_RETURN_IF_ERROR(table.kept.EndPushing());
  table.values = table.rows * static_cast<int64_t>(noised);
  return table;
}

}  // namespace optnoise::cli
