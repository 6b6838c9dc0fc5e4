// The one row loop: it turns the batches of any source into numbered people and cells.
//
//   RowKeyer keyer(schema);
//   absl::Status read = keyer.Read(source, [&](const KeyedBatch& batch) { ... });
//
// What privacy needs of it:
// - A row's person, its group's names, its values and whether it is used follow from its own cells
//   and the public rules. Only the numbers that stand for people and groups depend on other rows.
// - Every cell of every column that is read is checked before any row is left out. So whether a
//   table is refused does not depend on which rows a list, a bin or a filter picks.
// - Under BadCells::kSkip no cell and no pair of cells is refused.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>
#include <absl/types/span.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "optnoise/lib/tables/internal/row_schema.h"

namespace optnoise::internal {

// Only the rows that are used. "Dense" numbers count from 0, and a used row has each of them.
struct KeyedBatch {
  size_t rows = 0;
  absl::Span<const uint32_t> people;  // Dense. Empty if each row is a person.
  absl::Span<const uint32_t> cells;   // As in RowSchema if it is public, and otherwise dense.
  // For each group column: the place in its list or bins, or else dense.
  std::vector<absl::Span<const uint32_t>> codes;
  std::vector<absl::Span<const double>> values;  // For each value column. NaN is no value.
};

// One thread uses it at a time.
class RowKeyer {
 public:
  using Sink = absl::FunctionRef<void(const KeyedBatch&)>;

  explicit RowKeyer(std::shared_ptr<const RowSchema> schema);
  RowKeyer(RowKeyer&&) noexcept;
  RowKeyer& operator=(RowKeyer&&) noexcept;
  ~RowKeyer();

  // Opens the source and reads it whole. It may be called again with another source. The sink may
  // call the keyer's const methods, except Report.
  absl::Status Read(TableSource& source, Sink sink);
  // One row, with a text for each group column and then for each filter. Gives its person and its
  // cell, or nothing if it is left out. Under BadCells::kStop a missing person is an error here.
  absl::StatusOr<std::optional<std::pair<uint32_t, uint32_t>>> KeyRow(
      std::string_view person, absl::Span<const std::string_view> groups, int64_t number);

  // Not OK after an error in Read, or a second spelling of a person. Nothing may then be released.
  const absl::Status& status() const;
  int64_t refused_row() const;

  size_t person_count() const;
  // A function of the person's key alone, for choices that must not depend on anyone else.
  uint64_t PersonHash(uint32_t person) const;
  size_t cell_count() const;
  size_t code_count(size_t column) const;
  // The names that are published follow from the key alone, never from which spelling came first.
  std::vector<std::string> CellNames(uint32_t cell) const;
  const std::string& CodeName(size_t column, uint32_t code) const;
  ReadingReport Report() const;

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace optnoise::internal
