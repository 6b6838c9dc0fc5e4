// A copy of a keyed batch, which outlasts the source's batch that it came from.
#pragma once

#include <absl/types/span.h>

#include <cstdint>
#include <vector>

#include "optnoise/lib/tables/internal/row_keyer.h"

namespace optnoise::internal {

class HeldBatch {
 public:
  void Hold(const KeyedBatch& batch) {
    numbers_.resize(2 + batch.codes.size());
    values_.resize(batch.values.size());
    held_ = batch;
    Keep(held_.people, numbers_[0]);
    Keep(held_.cells, numbers_[1]);
    for (size_t i = 0; i < held_.codes.size(); ++i) Keep(held_.codes[i], numbers_[2 + i]);
    for (size_t i = 0; i < held_.values.size(); ++i) Keep(held_.values[i], values_[i]);
  }

  // Passes on what it holds, if anything.
  void Flush(RowKeyer::Sink sink) {
    if (held_.rows > 0) sink(held_);
    held_.rows = 0;
  }

 private:
  template <class T>
  static void Keep(absl::Span<const T>& column, std::vector<T>& copy) {
    copy.assign(column.begin(), column.end());
    column = copy;
  }

  KeyedBatch held_;
  std::vector<std::vector<uint32_t>> numbers_;
  std::vector<std::vector<double>> values_;
};

}  // namespace optnoise::internal
