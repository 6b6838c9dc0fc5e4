// Collects single rows into a batch.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <vector>

#include "optnoise/lib/tables/internal/row_keyer.h"

namespace optnoise::internal {

class RowBuffer {
 public:
  using Sink = absl::FunctionRef<void(const KeyedBatch&)>;

  explicit RowBuffer(size_t values) : values_(values) {}

  // `value_at` gives the row's value in each column. A full batch goes to the sink.
  template <class ValueAt>
  void Add(uint32_t person, uint32_t cell, ValueAt value_at, Sink sink) {
    people_.push_back(person);
    cells_.push_back(cell);
    for (size_t column = 0; column < values_.size(); ++column) {
      values_[column].push_back(value_at(column));
    }
    if (cells_.size() == kRows) Flush(sink);
  }

  void Flush(Sink sink) {
    if (cells_.empty()) return;
    sink({cells_.size(), people_, cells_, {}, {values_.begin(), values_.end()}});
    people_.clear();
    cells_.clear();
    for (std::vector<double>& column : values_) column.clear();
  }

 private:
  static constexpr size_t kRows = 1024;

  std::vector<uint32_t> people_;
  std::vector<uint32_t> cells_;
  std::vector<std::vector<double>> values_;
};

}  // namespace optnoise::internal
