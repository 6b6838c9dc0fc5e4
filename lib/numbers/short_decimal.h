// Reads a double as the decimal that it prints as: 0.1 as one tenth.
#pragma once

#include <optional>

#include "optnoise/lib/numbers/rational.h"

namespace optnoise {

// That decimal, rounded without rationals. Empty unless it is positive and has at most 12 digits.
std::optional<double> RoundShortDecimal(double real, Rounding rounding);

}  // namespace optnoise
