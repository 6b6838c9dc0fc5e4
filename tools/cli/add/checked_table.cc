#include "optnoise/tools/cli/add/checked_table.h"

#include <absl/strings/match.h>

#include <algorithm>
#include <limits>

#include "optnoise/lib/support/status.h"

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

bool IsTotalLabel(std::string_view text) {
  const auto is = [text](absl::string_view label) {
    return text.size() == label.size() && absl::EqualsIgnoreCase({text.data(), text.size()}, label);
  };
  return is("total") || is("totals") || is("grand total");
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
  for (int64_t above = 0; reader.Next(); ++above) {
    table.total_line = 0;
    for (const CheckedTable::Column& column : table.columns) {
      if (!column.noised) {
        const std::string_view text = reader.Text(column.index);
        if (above > 1 && IsTotalLabel(text)) table.total_line = reader.line();
        kept.Push(text);
        continue;
      }
      const NumberCell cell = reader.Number(column.index);
      if (cell.kind != NumberKind::kNumber) return reader.NumberError(column.index, cell.kind);
      if (type == ValueType::kInteger && !IsInteger(cell.decimal)) {
        return reader.CellError(column.index, "--integer needs a whole number that fits 64 bits");
      }
      numbers.Push(cell.decimal);
    }
    if (++rows * noised >= kBatchValues ||
        numbers.size_in_bytes() + kept.size_in_bytes() >= kBatchBytes) {
      OPTNOISE_RETURN_IF_ERROR(end_batch());
    }
  }
  OPTNOISE_RETURN_IF_ERROR(reader.status());
  if (rows > 0) OPTNOISE_RETURN_IF_ERROR(end_batch());
  return table;
}

}  // namespace optnoise::cli
