// The one rule for rows of totals, which would count every person twice.
//
// A row with a usual label for a total is refused, unless its holder says that it is data. In raw
// rows, where All can be a real group, only the first and the last are looked at. A row that merely
// adds up like a total gets a notice.
#pragma once

#include <string_view>

namespace optnoise::internal {

// "Total", "Grand total:", "All (2024)", "Gesamt", "合計" and so on, whatever the letter case.
bool IsTotalLabel(std::string_view text);

inline constexpr std::string_view kTotalLabelCause =
    "the row is labelled a total, so it would count each person again; remove it, or pass "
    "totals_are_rows if it is a real row";

}  // namespace optnoise::internal
