// Spells the cells that name people, groups and categories. Errors never quote a cell.
//
// A spelling depends on that cell's value alone. If another row could change it, that row could
// split a person in two, or show in the name of a released group. So 7 and 7.0 are both "7", since
// one missing cell makes pandas turn a column's integers into floats.
#pragma once

#include <string>
#include <vector>

#include "optnoise/tools/python/bindings/bindings.h"

namespace optnoise::python {

// The text that a CSV file would hold, and "" for no value. It refuses a float that may be a
// rounded integer, and any type whose text is not known to follow from its value.
std::string CellText(nb::handle cell);
// A column as in cells.h.
std::vector<std::string> ReadTexts(nb::handle column);

// A table's column of people or groups, batch after batch. It holds text or other values, but not
// both: that is the mark of a reader that guessed a type for each piece of a file, and so gave "07"
// beside one neighbour and 7 beside another.
class KeyColumn {
 public:
  explicit KeyColumn(std::string_view name) : name_(name) {}
  std::vector<std::string> Read(nb::handle batch);

 private:
  std::string name_;
  size_t rows_ = 0;
  std::optional<bool> holds_text_;
};

}  // namespace optnoise::python
