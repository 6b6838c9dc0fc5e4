// What the holder of a table is told about rows that were well formed, or were skipped.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "optnoise/lib/tables/row_rules.h"

namespace optnoise::internal {

inline constexpr std::array kReportCounts = {
    &ReadingReport::rows,           &ReadingReport::people,
    &ReadingReport::used,           &ReadingReport::bad,
    &ReadingReport::filtered,       &ReadingReport::unlisted,
    &ReadingReport::without_person, &ReadingReport::respelled};

// The report on two parts of a table that share no person.
ReadingReport AddReports(const ReadingReport& a, const ReadingReport& b);

std::string UnmatchedValuesNotice(size_t unmatched, size_t listed, std::string_view column);
// The notices that follow from a report's counts.
std::vector<std::string> NoticesOfCounts(const ReadingReport& report);

}  // namespace optnoise::internal
