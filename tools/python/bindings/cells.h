// Reads a column of private cells: a list, or a contiguous array of int64, float32 or float64.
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

// The nearest doubles, with NaN for no value. With `exact_integers`, a whole number that no double
// holds is refused.
std::vector<double> ReadNumbers(nb::handle column, const ColumnPlace& place, bool exact_integers);

// Bytes that are not UTF-8 come back as they went in.
nb::str ToPythonText(std::string_view text);

}  // namespace optnoise::python
