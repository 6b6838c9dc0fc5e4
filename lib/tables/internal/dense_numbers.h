// Numbers for what the rows that are used hold, with no gaps.
#pragma once

#include <absl/types/span.h>

#include <cstdint>
#include <numeric>
#include <vector>

#include "optnoise/lib/tables/internal/key_index.h"

namespace optnoise::internal {

// People and groups are numbered as they are checked, in every row. Those that occur only in rows
// that are left out must not exist for a query, so this numbers the rest again.
class DenseNumbers {
 public:
  // `numbers` are those of a batch's used rows, and are below `count`. `all_used` says that the
  // batch had no other rows.
  void Renumber(absl::Span<uint32_t> numbers, size_t count, bool all_used) {
    if (all_used && !has_gaps_) {
      size_ = count;
      return;
    }
    if (!has_gaps_) {
      has_gaps_ = true;
      originals_.resize(size_);
      std::iota(originals_.begin(), originals_.end(), 0);
      dense_ = originals_;
    }
    dense_.resize(count, kNoKey);
    for (uint32_t& number : numbers) {
      if (dense_[number] == kNoKey) {
        dense_[number] = static_cast<uint32_t>(size_++);
        originals_.push_back(number);
      }
      number = dense_[number];
    }
  }

  size_t size() const { return size_; }
  uint32_t original(uint32_t dense) const { return has_gaps_ ? originals_[dense] : dense; }

 private:
  bool has_gaps_ = false;  // Until then each number is its own.
  size_t size_ = 0;
  std::vector<uint32_t> dense_;
  std::vector<uint32_t> originals_;
};

}  // namespace optnoise::internal
