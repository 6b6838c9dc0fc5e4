// Amounts of privacy, between Python and the library.
#pragma once

#include "optnoise/lib/privacy/budget.h"
#include "optnoise/tools/python/bindings/bindings.h"

namespace optnoise::python {

// From the keys epsilon and delta, and mu_squared if it is there. Rounded toward more noise.
Budget ReadBudget(const nb::dict& amounts);

}  // namespace optnoise::python
