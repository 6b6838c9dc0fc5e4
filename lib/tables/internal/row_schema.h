// The public rules for a table's rows, checked and indexed once.
#pragma once

#include <absl/status/statusor.h>
#include <absl/types/span.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "optnoise/lib/tables/internal/checked_filter.h"
#include "optnoise/lib/tables/internal/key_index.h"
#include "optnoise/lib/tables/internal/value_list.h"
#include "optnoise/lib/tables/keys.h"
#include "optnoise/lib/tables/row_rules.h"
#include "optnoise/lib/tables/source.h"

namespace optnoise::internal {

struct RowRules {
  std::string person = {};  // The column. Not read if row_is_person.
  bool row_is_person = false;
  PersonKeys person_keys = PersonKeys::kChecked;
  std::vector<GroupColumn> group_by = {};  // Every column that any table groups by.
  // Listed combinations of all of group_by, each with one text a column, in output order.
  std::optional<std::vector<std::vector<std::string>>> combinations = {};
  std::vector<RowFilter> where = {};
  std::vector<std::string> value_columns = {};
  BadCells bad_cells = BadCells::kStop;
  bool totals_are_rows = false;  // The user says that a first or last "Total" is a real row.
  // False if only each column's codes are wanted. There is then one cell, and no limit on the grid.
  bool has_cells = true;
};

// It is immutable, so threads may share it.
class RowSchema {
 public:
  static constexpr size_t kMostCells = 10'000'000;  // Public ones, which are all written.
  static constexpr size_t kMostGroupColumns = 64;
  static constexpr size_t kMostFilters = 64;

  static absl::StatusOr<std::shared_ptr<const RowSchema>> Create(RowRules rules);

  const RowRules& rules() const { return rules_; }
  // What the row loop asks of a source: the person unless each row is one, then the group columns,
  // the filters and the values.
  std::vector<ColumnRequest> Requests() const;

  // No column's groups come from the rows.
  bool is_public() const { return is_public_; }
  // If public, cells count from 0 in output order, with the first column slowest. A table with no
  // group column has one.
  size_t cell_count() const { return cell_count_; }
  std::vector<uint32_t> CellCodes(uint32_t cell) const;
  std::vector<std::string> CellNames(uint32_t cell) const;
  // The public cell with these names, such as a stored result has.
  std::optional<uint32_t> FindCell(absl::Span<const std::string> names) const;

  // A column's public values, or the names of its bins, such as "[0, 5)". Null if its groups come
  // from the rows.
  const ValueList* list(size_t column) const { return lists_[column] ? &*lists_[column] : nullptr; }
  const std::vector<CheckedFilter>& filters() const { return filters_; }
  // Of a public table: writes each row's cell, or kNoKey if its combination is not listed. Each
  // code is below its list's size.
  void FindCells(absl::Span<const absl::Span<const uint32_t>> codes,
                 absl::Span<uint32_t> cells) const;

  // The order of output for groups that came from the rows: listed columns and bins in their own
  // order, and other names sorted, numbers first. It depends on the names alone.
  bool Precedes(const std::vector<std::string>& a, const std::vector<std::string>& b) const;
  // The places of `groups` in that order. It is several times faster than sorting by Precedes.
  std::vector<size_t> OutputOrder(absl::Span<const std::vector<std::string>> groups) const;

  // A digest of all that decides a row's person and group, with the version of Unicode.
  const std::string& Fingerprint() const { return fingerprint_; }
  absl::StatusOr<std::string> PersonKey(std::string_view person) const;
  // The name that a cell of the first group column gets, or nothing if its row is left out.
  std::optional<std::string> GroupKey(std::string_view group) const;

  bool exact_keys() const { return rules_.person_keys == PersonKeys::kExact; }

 private:
  absl::Status CheckColumns() const;
  absl::Status AddList(const GroupColumn& column);
  absl::Status AddCombinations(const std::vector<std::vector<std::string>>& combinations);
  absl::Status CountCells();
  absl::Status TakeFingerprint();
  double SortNumber(size_t column, std::string_view name) const;

  RowRules rules_;
  std::vector<std::optional<ValueList>> lists_;
  std::vector<CheckedFilter> filters_;
  // Of listed combinations: their codes, end to end, and for each column an index from the number
  // of the columns before it and its own code to the number of both.
  std::vector<uint32_t> listed_codes_;
  std::vector<IntegerIndex> listed_prefixes_;
  bool is_public_ = true;
  size_t cell_count_ = 1;
  std::string fingerprint_;
};

// Writes the bin of each cell, or kNoKey.
void FindBins(absl::Span<const double> edges, absl::Span<const double> cells, uint32_t* bins);

}  // namespace optnoise::internal
