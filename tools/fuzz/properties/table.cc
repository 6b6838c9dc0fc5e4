#include <bit>
#include <string>
#include <variant>
#include <vector>

#include "optnoise/lib/tables/csv/csv_source.h"
#include "optnoise/lib/tables/csv/csv_writer.h"
#include "optnoise/lib/tables/csv/table_reader.h"
#include "optnoise/tools/fuzz/properties/properties.h"

namespace optnoise::fuzz {
namespace {

using TextRows = std::vector<std::vector<std::string>>;

// A cell's exact value and its double must agree, and a written double must read back as itself.
absl::Status CheckNumber(TableReader& table, size_t column) {
  const absl::StatusOr<double> nearest = table.Double(column);
  const absl::StatusOr<ExactValue> exact = table.Exact(column);
  OPTNOISE_REQUIRE(exact.ok() == nearest.ok());
  if (!exact.ok()) {
    OPTNOISE_REQUIRE(IsClearRefusal(exact.status()));
    return absl::OkStatus();
  }
  OPTNOISE_REQUIRE(ToDouble(exact->ToRational(), Rounding::kNearest) == *nearest);
  char digits[kMostNumberBytes];
  const std::string text = "x\n" + std::string(digits, WriteNumber(*nearest, digits));
  OPTNOISE_ASSIGN_OR_RETURN(TableReader written, TableReader::FromText(text, {"x"}));
  OPTNOISE_REQUIRE(written.Next());
  OPTNOISE_ASSIGN_OR_RETURN(const double again, written.Double(0));
  OPTNOISE_REQUIRE(std::bit_cast<uint64_t>(again) == std::bit_cast<uint64_t>(*nearest));
  return absl::OkStatus();
}

// What the writer makes of the cells reads back the same, but for the guard against formulas.
absl::Status CheckRewritten(const TextRows& rows) {
  std::string text = "first";
  for (size_t i = 0; i < rows[0].size(); ++i) text += Concat(",c", i);
  for (const std::vector<std::string>& row : rows) {
    text += "\nrow";
    for (const std::string& cell : row) AppendCsvText(cell, text += ',');
  }
  OPTNOISE_ASSIGN_OR_RETURN(TableReader table,
                            TableReader::FromText(text, {}, {.multiline = Multiline::kYes}));
  for (const std::vector<std::string>& row : rows) {
    OPTNOISE_REQUIRE(table.Next());
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string_view cell = table.Text(i + 1);
      OPTNOISE_REQUIRE(cell == row[i] || cell == "'" + row[i]);
      OPTNOISE_REQUIRE(!cell.starts_with('=') && !cell.starts_with('@'));
    }
  }
  OPTNOISE_REQUIRE(!table.Next() && table.status().ok());
  return absl::OkStatus();
}

// Past the header, nothing fails under kSkip, and the rows start with those read without it.
absl::Status CheckSkipping(std::string_view text, const std::vector<std::string>& names,
                           const TableFormat& format, const TextRows& rows) {
  std::vector<ColumnRequest> columns;
  columns.reserve(names.size());
  for (const std::string& name : names) columns.push_back({name, ColumnUse::kKey});
  CsvSource source = CsvSource::FromText(std::string(text), format);
  OPTNOISE_RETURN_IF_ERROR(source.Open(columns, BadCells::kSkip));
  size_t row = 0;
  for (;;) {
    OPTNOISE_ASSIGN_OR_RETURN(const Batch* const batch, source.Next());
    if (batch == nullptr) break;
    for (size_t i = 0; i < batch->rows && row < rows.size(); ++i, ++row) {
      for (size_t column = 0; column < columns.size(); ++column) {
        const BatchColumn& keys = batch->columns[column];
        const auto* const texts = std::get_if<TextKeys>(&keys);
        OPTNOISE_REQUIRE(
            rows[row][column] ==
            (texts ? Concat(texts->texts[i]) : Concat(std::get<IntegerKeys>(keys).values[i])));
      }
    }
  }
  OPTNOISE_REQUIRE(row == rows.size());
  return absl::OkStatus();
}

}  // namespace

// The first byte picks the options, and the rest is the file.
absl::Status CheckTable(std::string_view bytes) {
  if (bytes.empty()) return absl::OkStatus();
  const auto options = static_cast<unsigned char>(bytes[0]);
  std::vector<std::string> columns = {"a", "b", "a"};
  columns.resize(options % 4);
  TableFormat format;
  if (options & 4) format.separator = options & 8 ? ';' : '\t';
  if (options & 16) format.decimal = options & 32 ? DecimalMark::kComma : DecimalMark::kPoint;
  if (options & 64) format.header_line = 2;
  if (options & 128) format.multiline = options & 8 ? Multiline::kYes : Multiline::kNo;

  absl::StatusOr<TableReader> table = TableReader::FromText(bytes.substr(1), columns, format);
  if (!table.ok()) {
    OPTNOISE_REQUIRE(IsClearRefusal(table.status()));
    return absl::OkStatus();
  }
  const int64_t header_line = table->line();
  TextRows rows;
  for (int64_t line = table->line(); table->Next(); line = table->line()) {
    OPTNOISE_REQUIRE(table->line() > line);
    rows.emplace_back();
    for (size_t column = 0; column < table->columns().size(); ++column) {
      rows.back().emplace_back(table->Text(column));
      OPTNOISE_RETURN_IF_ERROR(CheckNumber(*table, column));
    }
  }
  OPTNOISE_REQUIRE(table->status().ok() || IsClearRefusal(table->status()));
  format.header_line = header_line;
  OPTNOISE_RETURN_IF_ERROR(CheckSkipping(bytes.substr(1), columns, format, rows));
  return rows.empty() ? absl::OkStatus() : CheckRewritten(rows);
}

}  // namespace optnoise::fuzz
