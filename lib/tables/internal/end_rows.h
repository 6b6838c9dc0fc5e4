// Applies the rule of total_labels.h to the first and the last row of any source.
#pragma once

#include <cstdint>
#include <optional>

#include "optnoise/lib/tables/internal/totals_sum.h"
#include "optnoise/lib/tables/source.h"

namespace optnoise::internal {

class EndRows {
 public:
  struct Cell {
    int64_t row_number;
    size_t column;
  };

  // A batch's first `label_columns` may hold a label, and its last `value_columns` are numbers.
  EndRows(size_t label_columns, size_t value_columns)
      : label_columns_(label_columns), value_columns_(value_columns) {}

  void Add(const Batch& batch);

  // A usual label for a total in the first row, and in the last so far.
  const std::optional<Cell>& first_label() const { return first_label_; }
  const std::optional<Cell>& last_label() const { return last_label_; }
  // The number of the first or the last row, if it is the sum of the others.
  std::optional<int64_t> RowThatAddsUp() const;

 private:
  std::optional<Cell> FindLabel(const Batch& batch, size_t row) const;

  size_t label_columns_;
  size_t value_columns_;
  TotalsSum sum_;
  size_t rows_ = 0;
  std::optional<Cell> first_label_;
  std::optional<Cell> last_label_;
};

}  // namespace optnoise::internal
