// The keywords of a Query, as _queries.py has tidied them.
#pragma once

#include "optnoise/mechanisms/queries/query_spec.h"
#include "optnoise/tools/python/bindings/bindings.h"

namespace optnoise::python {

QuerySpec ReadQuerySpec(const nb::dict& options);

}  // namespace optnoise::python
