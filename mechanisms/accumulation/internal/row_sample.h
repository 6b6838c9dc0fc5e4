// Holds each person to a number of rows in each group, chosen evenly at random.
//
// The rows of least priority stay. A priority is a hash of the person's salt and the row's place
// among their rows. So for every seed, what is kept of one person is a function of their own rows,
// and adding or removing them changes nobody else's contribution. Privacy needs only that: the
// hash's quality decides only how even the choice is.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <functional>
#include <vector>

#include "optnoise/lib/tables/internal/row_keyer.h"
#include "optnoise/mechanisms/accumulation/internal/person_log.h"

namespace optnoise::internal {

class RowSample {
 public:
  RowSample(size_t values, int64_t most_rows, std::function<uint64_t(uint32_t person)> salt);
  RowSample(const RowSample&) = delete;
  RowSample& operator=(const RowSample&) = delete;

  void Add(const KeyedBatch& batch);
  // Gives the rows that are kept, and forgets them.
  void Drain(absl::FunctionRef<void(const KeyedBatch&)> sink);

 private:
  struct RankedRow {
    uint64_t cell_and_priority;
    size_t start;
  };

  size_t Trim(uint32_t person, absl::Span<uint64_t> rows);

  size_t values_;
  int64_t most_rows_;
  std::function<uint64_t(uint32_t)> salt_;
  PersonLog log_;  // A row's priority, or 0 until it has one, then its values.
  std::vector<uint64_t> rows_seen_;
  std::vector<RankedRow> ranked_;
  std::vector<uint64_t> unsorted_;
};

}  // namespace optnoise::internal
