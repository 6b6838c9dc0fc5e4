// Tables over shared columns, of a statistic to which each row adds at most 1 in one cell.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <vector>

namespace optnoise::internal {

// Bit j stands for column j. Cells are ordered with the lowest column varying slowest.
using ColumnSet = uint64_t;

inline ColumnSet Only(size_t column) { return ColumnSet{1} << column; }
inline bool Has(ColumnSet set, size_t column) { return (set & Only(column)) != 0; }
inline bool Within(ColumnSet part, ColumnSet whole) { return (part & ~whole) == 0; }

inline std::vector<size_t> ColumnsOf(ColumnSet set) {
  std::vector<size_t> columns;
  for (; set != 0; set &= set - 1) columns.push_back(std::countr_zero(set));
  return columns;
}

struct Workload {
  static constexpr size_t kMostColumns = 64;
  static constexpr size_t kMostCells = 1'000'000;  // Of a table, and of what is measured for one.

  struct Table {
    ColumnSet columns = 0;               // Each has at least two values.
    std::optional<size_t> running = {};  // The column along which cells are added up.
    double weight = 1;
  };

  // A double, since a set that is no table can have more cells than any integer holds.
  double Cells(ColumnSet set) const {
    double cells = 1;
    for (const size_t column : ColumnsOf(set)) cells *= static_cast<double>(sizes[column]);
    return cells;
  }

  double TotalWeight() const {
    double total = 0;
    for (const Table& table : tables) total += table.weight;
    return total;
  }

  std::vector<size_t> sizes;  // How many values each column has.
  std::vector<Table> tables;
};

}  // namespace optnoise::internal
