// A block of a CSV file, turned into typed columns.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "optnoise/lib/tables/csv/internal/row_splitter.h"
#include "optnoise/lib/tables/source.h"

namespace optnoise::internal {

class CsvBatch {
 public:
  // Takes the splitter's next block. `columns` are those that its header was found by.
  void Fill(RowSplitter& splitter, const std::vector<ColumnRequest>& columns, BadCells bad_cells);

  const Batch& batch() const { return batch_; }
  RowBlock& block() { return block_; }  // It has the batch's rows, and any error after them.

 private:
  struct Column {
    std::vector<std::string_view> texts;
    std::vector<int64_t> integers;  // Of keys, if every one in the block is a plain integer.
    std::vector<double> numbers;
  };
  void ReadKeys(size_t position, Column& column);
  void ReadNumbers(const Header& header, size_t index, BadCells bad_cells, Column& column);
  void DropBadRows();

  RowBlock block_;
  std::vector<Column> columns_;
  std::vector<bool> is_bad_;  // For each row, or empty if none is.
  std::string scratch_;
  Batch batch_;
};

}  // namespace optnoise::internal
