// Reads cells that are Python objects. Errors never quote a cell.
//
// A key depends on that cell's value alone, and is the one that the library gives the same value in
// a typed column. If another row could change it, that row could split a person in two, or show in
// the name of a released group.
#pragma once

#include <memory>

#include "optnoise/lib/tables/column_source.h"
#include "optnoise/tools/python/bindings/bindings.h"

namespace optnoise::python {

// `cells` can be sliced. The reader takes the GIL to read, and must be destroyed with it.
//
// With `of_one_type`, keys may not change between text and other values, and their type is that of
// the first. Without it every cell stands alone.
std::unique_ptr<ColumnReader> ReadObjects(nb::handle cells, ColumnUse use, bool of_one_type);

}  // namespace optnoise::python
