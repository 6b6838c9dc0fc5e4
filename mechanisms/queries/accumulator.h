// Takes raw rows in any order, holds each person to the query's limits, and adds up the rest.
//
//   absl::StatusOr<Accumulator> accumulator = query.NewAccumulator();
//   accumulator->Add({.person = "ann", .group = "north", .values = {31.5}});
//   absl::StatusOr<PartialResult> totals = accumulator->Finish();
//
// All rows of a person must go to one accumulator. Memory follows the pairs of a person and a
// group, or the groups alone if each row is a person. One thread uses it at a time.
#pragma once

#include <absl/numeric/int128.h>
#include <absl/status/statusor.h>
#include <absl/types/span.h>

#include <cstdint>
#include <memory>
#include <string_view>

#include "optnoise/lib/tables/source.h"
#include "optnoise/mechanisms/queries/partial_result.h"

namespace optnoise {

namespace internal {
struct QueryPlan;
}

struct QueryRow {
  std::string_view person = {};  // Not read if each row is a person.
  std::string_view group = {};   // Not read unless the query is grouped.
  // One for each of Query::columns(). NaN is no value: the row still counts, but not toward that
  // column's sum or mean.
  absl::Span<const double> values = {};
  int64_t number = 0;  // Any that helps you find the row, such as its line. See refused_row.
  // In place of `group`, one for each group column and then one for each filter.
  absl::Span<const std::string_view> groups = {};
};

class Accumulator {
 public:
  Accumulator(Accumulator&&) noexcept;
  Accumulator& operator=(Accumulator&&) noexcept;
  ~Accumulator();

  // Copies what it needs. After an error, such as a missing person, the row is not added. A second
  // spelling of a person (see PersonKeys) may be reported a few rows later, or by Finish, and
  // nothing can be released after it.
  absl::Status Add(const QueryRow& row);
  // Adds every row of a table. After an error nothing can be released.
  absl::Status Read(TableSource& source);
  // Uses the accumulator up.
  absl::StatusOr<PartialResult> Finish();
  // After an error: the number of the row that caused it.
  int64_t refused_row() const;

 private:
  friend class Query;
  class State;
  Accumulator(std::shared_ptr<const internal::QueryPlan> plan, uint64_t seed, absl::uint128 source);

  std::unique_ptr<State> state_;
};

}  // namespace optnoise
