// Reads whole tables for the tests of the CSV reader.
#pragma once

#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "optnoise/lib/tables/csv/internal/row_splitter.h"

namespace optnoise::internal {

using TextRow = std::vector<std::string>;

inline std::string RandomText(std::mt19937_64& engine, std::string_view alphabet, size_t most) {
  std::string text(engine() % (most + 1), ' ');
  for (char& byte : text) byte = alphabet[engine() % alphabet.size()];
  return text;
}

struct Reading {
  bool operator==(const Reading&) const = default;

  std::vector<TextRow> rows;
  std::vector<int64_t> lines;
  int64_t bad_rows = 0;
  absl::Status status;
};

inline Reading ReadRows(std::string text, const std::vector<std::string>& columns,
                        const TableFormat& format = {}, BadCells bad_cells = BadCells::kStop,
                        size_t block_bytes = TextWindow::kBlockBytes) {
  Reading reading;
  TextWindow window = TextWindow::FromText(std::move(text), block_bytes);
  const absl::StatusOr<Header> header = FindHeader(window, columns, format, bad_cells);
  reading.status = header.status();
  if (!header.ok()) return reading;
  RowSplitter splitter(std::move(window), *header, format.multiline, bad_cells);
  for (RowBlock block; !block.is_last; reading.status = block.status) {
    splitter.Fill(block);
    reading.bad_rows += block.bad_rows;
    for (size_t row = 0; row < block.rows(); ++row) {
      reading.lines.push_back(block.lines[row]);
      TextRow& cells = reading.rows.emplace_back();
      for (const size_t position : header->positions) cells.emplace_back(block.Cell(row, position));
    }
  }
  return reading;
}

}  // namespace optnoise::internal
