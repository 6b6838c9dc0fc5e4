// The exact totals of some of the people, on their way to a release.
//
// It has no noise yet: it, and its bytes, are as private as the rows. It cannot be copied, and
// merging or releasing uses it up. Bytes can be read twice, so only a Ledger stops a second
// release of them.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "optnoise/lib/numbers/rational.h"
#include "optnoise/lib/tables/row_rules.h"

namespace optnoise {

namespace internal {
struct TableTotals;
}

// One group's true figures, after the limits that were given, and before any that is chosen and the
// noise. A mean without bounds has no totals here.
struct InsecureGroupTotals {
  struct Column {
    int64_t present = 0;  // Rows that have a value.
    Rational sum = 0;
    friend bool operator==(const Column&, const Column&) = default;
  };

  std::string group;  // With several columns, their names with a comma between.
  int64_t people = 0;
  int64_t rows = 0;
  std::vector<Column> sums;   // One for each of QuerySpec::sums.
  std::vector<Column> means;  // One for each of QuerySpec::means.
  friend bool operator==(const InsecureGroupTotals&, const InsecureGroupTotals&) = default;
};

class PartialResult {
 public:
  PartialResult(PartialResult&&) noexcept;
  PartialResult& operator=(PartialResult&&) noexcept;
  ~PartialResult();

  // Adds the totals of other people. No person may have rows in both, which cannot be checked
  // here: partition the rows by Query::PersonKey. It refuses another query's result, and one that
  // is already in. After an error this one is unchanged.
  absl::Status Merge(PartialResult other);

  // Query::ReadPartial reads it back, on any machine.
  absl::StatusOr<std::string> Serialize() const;

  // What was read, matched and left out, with the notices for the holder of the rows. Not private.
  absl::StatusOr<ReadingReport> Report() const;

  // For tests: the groups that have people, by name. Not private.
  absl::StatusOr<std::vector<InsecureGroupTotals>> InsecureTotals() const;

 private:
  friend class Accumulator;
  friend class Query;
  explicit PartialResult(internal::TableTotals totals);
  absl::Status CheckUnused() const;

  std::unique_ptr<internal::TableTotals> totals_;
};

}  // namespace optnoise
