// Reads a column of private cells: a list, or a contiguous array of int64 or float64.
// Errors name the column and the row, and never quote a cell.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "optnoise/tools/python/bindings/bindings.h"

namespace optnoise::python {

struct ColumnPlace {
  std::string_view name;
  size_t first_row = 0;  // Of a batch.

  [[noreturn]] void Refuse(size_t row, std::string_view cause) const {
    Raise(Invalid("column '", name, "', row ", first_row + row, " (from 0): ", cause));
  }
};

// The text that a CSV file would hold, and "" for no value. It depends on the cell alone: 7 and 7.0
// are both "7", because one missing cell makes pandas turn a column's integers into floats, and the
// name of a released group would give that cell away.
std::string CellText(nb::handle cell);
std::vector<std::string> ReadTexts(nb::handle column);

// The nearest doubles, with NaN for no value. With `exact_integers`, a whole number that no double
// holds is refused.
std::vector<double> ReadNumbers(nb::handle column, const ColumnPlace& place, bool exact_integers);

// Bytes that are not UTF-8 come back as they went in.
nb::str ToPythonText(std::string_view text);

}  // namespace optnoise::python
