// The public rules by which a table's rows become people and groups.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace optnoise {

// A column to group by. With neither values nor bins, its groups come from the rows.
struct GroupColumn {
  std::string column;
  // Its public values, in the order in which they are written. Other rows are left out.
  std::optional<std::vector<std::string>> values = {};
  // The rising edges of public, half-open bins, which may be infinite. Other rows are left out.
  std::vector<double> bins = {};
};

// Keeps the rows whose cell compares so with a value. = and != match as a list of groups does. The
// others take a number, or a date or time as in ISO 8601, and leave out a cell with no value.
struct RowFilter {
  enum class Comparison { kEqual, kNotEqual, kLess, kAtMost, kGreater, kAtLeast };

  // "COLUMN>0", with =, !=, <, <=, > or >=.
  static absl::StatusOr<RowFilter> Parse(std::string_view text);

  std::string column;
  Comparison comparison = Comparison::kEqual;
  std::string value;
};

// What was read, for the holder of the rows alone. None of it is private enough to publish.
struct ReadingReport {
  int64_t rows = 0;            // All that the table has.
  int64_t people = 0;          // Who have a row that is used.
  int64_t used = 0;            // Rows that reach a figure.
  int64_t bad = 0;             // Left out under BadCells::kSkip.
  int64_t without_person = 0;  // Left out, since they name nobody.
  int64_t filtered = 0;        // Left out by a filter.
  int64_t unlisted = 0;        // Left out, since their group is on no list and in no bin.
  int64_t respelled = 0;       // Spellings merged with an earlier one under BadCells::kSkip.
  // What the holder should know, as sentences. They quote no cell.
  std::vector<std::string> notices = {};
};

}  // namespace optnoise
