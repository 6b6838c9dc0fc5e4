// A Table from _tables.py as a source for the library's row loop.
//
//   PartialResult totals = ReadTable(table, [&](TableSource& rows) { return query.Read(rows); });
#pragma once

#include <absl/functional/function_ref.h>

#include <utility>

#include "optnoise/lib/tables/row_rules.h"
#include "optnoise/lib/tables/source.h"
#include "optnoise/tools/python/bindings/bindings.h"

namespace optnoise::python {

// Runs the work without the GIL. If Python raised meanwhile, as on Ctrl-C, so does this.
void WithTableSource(nb::handle table, absl::FunctionRef<void(TableSource&)> work);

// The value of the StatusOr that `read` gives.
template <class Read>
auto ReadTable(nb::handle table, const Read& read) {
  decltype(read(std::declval<TableSource&>())) result;
  WithTableSource(table, [&](TableSource& source) { result = read(source); });
  return Take(std::move(result));
}

// The fields of a Reading in _tables.py.
nb::dict ReportFields(const ReadingReport& report);

}  // namespace optnoise::python
