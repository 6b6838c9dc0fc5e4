#include "optnoise/lib/tables/internal/reading_notices.h"

#include <absl/algorithm/container.h>

#include <cstdint>

#include "optnoise/lib/support/status.h"

namespace optnoise::internal {
namespace {

constexpr std::string_view kUnmatched =
    " matched no row, while some rows matched no value; check how the two write them";

}  // namespace

std::vector<std::string> NoticesOfCounts(const ReadingReport& report) {
  std::vector<std::string> notices;
  const auto left_out = [&](int64_t rows, std::string_view cause) {
    if (rows == 0) return;
    notices.push_back(Concat(rows, " of ", report.rows, report.rows == 1 ? " row " : " rows ",
                             rows == 1 ? "was" : "were", " left out: ", cause));
  };
  if (report.rows == 0) notices.emplace_back("the table has no rows, so the figures are noise");
  left_out(report.bad, "a cell could not be read, or had a usual label for a total");
  left_out(report.without_person, "the person is missing");
  if (report.filtered > 0 && report.used + report.unlisted == 0) {
    notices.emplace_back("no row passed the filters, so the figures are noise");
  }
  if (report.unlisted > 0 && report.used == 0) {
    notices.emplace_back(
        "no row matched the listed groups or bins, so the figures are noise; check how the list "
        "and the table write them");
  } else if (report.unlisted > report.used) {
    notices.push_back(Concat("only ", report.used, " of ", report.used + report.unlisted,
                             " rows matched the listed groups or bins"));
  }
  if (report.respelled > 0) {
    notices.push_back(Concat(
        report.respelled, report.respelled == 1 ? " spelling" : " spellings",
        " of a person differed from an earlier one only in letter case, spacing or the like, and "
        "counted as the same person; use person_keys exact if they are different people"));
  }
  return notices;
}

ReadingReport AddReports(const ReadingReport& a, const ReadingReport& b) {
  ReadingReport sum;
  for (const auto count : kReportCounts) sum.*count = a.*count + b.*count;
  sum.notices = NoticesOfCounts(sum);
  for (const ReadingReport* part : {&a, &b}) {
    const std::vector<std::string> stale = NoticesOfCounts(*part);
    for (const std::string& notice : part->notices) {
      // A value that one part lacks may be in the other.
      const bool of_one_part = absl::c_linear_search(stale, notice) || notice.ends_with(kUnmatched);
      if (!of_one_part && !absl::c_linear_search(sum.notices, notice))
        sum.notices.push_back(notice);
    }
  }
  return sum;
}

std::string UnmatchedValuesNotice(size_t unmatched, size_t listed, std::string_view column) {
  return Concat(unmatched, " of the ", listed, " listed values of '", column, "'", kUnmatched);
}

}  // namespace optnoise::internal
