// Reads a column of cells: a list, or a Column from _columns.py. Errors never quote a cell.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "optnoise/lib/tables/column_source.h"
#include "optnoise/tools/python/bindings/bindings.h"

namespace optnoise::python {

struct ColumnPlace {
  std::string_view name;
  size_t first_row = 0;  // Of a batch.

  [[noreturn]] void Refuse(size_t row, std::string_view cause) const {
    Raise(Invalid("column '", name, "', row ", first_row + row, " (from 0): ", cause));
  }
};

// It must be made and destroyed with the GIL. objects.h explains `of_one_type`.
std::unique_ptr<ColumnReader> OpenColumn(nb::handle column, ColumnUse use, bool of_one_type);

// Each cell's key, which is "" for no value. With `lenient`, so is that of a cell that is refused.
std::vector<std::string> ReadTexts(nb::handle column, bool lenient = false);
std::string CellText(nb::handle cell);

// Under a query or a publication. A cell that names nobody, or is bad, gets an empty key: reading
// the rows deals with it.
template <class Reader>
nb::list PersonKeysOf(const Reader& reader, nb::handle column) {
  nb::list keys;
  for (const std::string& person : ReadTexts(column, /*lenient=*/true)) {
    const std::string key = reader.PersonKey(person).value_or("");
    keys.append(nb::bytes(key.data(), key.size()));
  }
  return keys;
}

// Bytes that are not UTF-8 come back as they went in.
nb::str ToPythonText(std::string_view text);

// The structure in a capsule of Arrow's Python protocol, which still owns it.
template <class Structure>
Structure* InCapsule(nb::handle capsule, const char* name) {
  void* structure = PyCapsule_GetPointer(capsule.ptr(), name);
  if (structure == nullptr) throw nb::python_error();
  return static_cast<Structure*>(structure);
}

}  // namespace optnoise::python
