// Numbers the groups of one column, and the combinations of several, as the rows bring them.
#pragma once

#include <absl/types/span.h>

#include <cstdint>
#include <string>
#include <vector>

#include "optnoise/lib/tables/internal/dense_numbers.h"
#include "optnoise/lib/tables/internal/key_cache.h"
#include "optnoise/lib/tables/internal/row_schema.h"

namespace optnoise::internal {

class ColumnCodes {
 public:
  ColumnCodes(const RowSchema& schema, size_t column);

  // Writes a meaning for each row.
  void Look(const BatchColumn& column, uint32_t* meanings);
  uint32_t Recall(std::string_view text) const { return cells_.Recall(text); }
  // Turns the meanings of the rows that are used into their codes.
  void Keep(absl::Span<uint32_t> meanings, bool all_used);

  size_t size() const { return list_ != nullptr ? list_->names().size() : used_.size(); }
  const std::string& name(uint32_t code) const {
    return list_ != nullptr ? list_->names()[code] : names_[used_.original(code)];
  }
  size_t names_seen() const { return names_.size(); }
  // How many listed values no cell matched, if some cell that has a value matched none.
  size_t UnmatchedValues() const;

 private:
  void Match(absl::Span<const std::string_view> cells, uint32_t* meanings);
  void Name(absl::Span<const std::string_view> cells, uint32_t* meanings);

  const ValueList* list_;
  absl::Span<const double> edges_;
  bool exact_;
  KeyCache cells_;
  std::vector<bool> matched_;  // By place in the list.
  bool has_unlisted_ = false;
  TextIndex by_name_;  // These three are for groups that come from the rows.
  std::vector<std::string> names_;
  DenseNumbers used_;
};

// Memory follows the combinations that occur.
class CombinationNumbers {
 public:
  explicit CombinationNumbers(const RowSchema& schema);

  // Writes the dense number of each row's combination of codes.
  void Number(absl::Span<const absl::Span<const uint32_t>> codes, absl::Span<uint32_t> cells);
  size_t size() const { return steps_.empty() ? 0 : steps_.back().pairs.size(); }
  std::vector<uint32_t> Codes(uint32_t cell) const;

 private:
  // Joins the number of the columns so far with the next column's code.
  struct Step {
    int64_t radix;
    IntegerIndex index = {};
    std::vector<int64_t> pairs = {};  // By number.
  };

  std::vector<Step> steps_;
  std::vector<int64_t> pairs_;  // Scratch space.
};

// A cache for a list or a filter only saves time, so it is emptied before it grows with the rows.
void TrimCache(KeyCache& cache, size_t listed);

}  // namespace optnoise::internal
