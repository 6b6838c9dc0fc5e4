// Reads a number as people write it. The result depends on the one cell and the decimal mark,
// never on other rows: otherwise one person's row could change everybody's values.
#pragma once

#include <string>
#include <string_view>

#include "optnoise/lib/tables/csv/number_kind.h"
#include "optnoise/lib/tables/csv/table_format.h"

namespace optnoise::internal {

// The result points into the cell or `scratch`.
NumberCell ReadNumberCell(std::string_view cell, DecimalMark mark, std::string& scratch);

// The nearest double to the decimal of a kNumber.
double NearestDouble(std::string_view decimal);

inline constexpr std::string_view kNotUtf8Cell =
    "the text is not UTF-8 (Windows-1252?); save the file as CSV in UTF-8";

// Why a cell of this kind is not a finite number, and what to do. It does not quote the cell.
std::string NumberProblem(std::string_view cell, NumberKind kind, DecimalMark mark);

}  // namespace optnoise::internal
