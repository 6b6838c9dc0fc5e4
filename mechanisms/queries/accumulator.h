// Takes raw rows in any order, holds each person to the query's limits, and adds up the rest.
//
//   absl::StatusOr<Accumulator> accumulator = query.NewAccumulator();
//   accumulator->Add({.person = "ann", .group = "north", .values = {31.5}});
//   absl::StatusOr<PartialResult> totals = accumulator->Finish();
//
// All rows of a person must go to one accumulator. Memory follows the people and the rows that are
// kept, or the groups alone if each row is a person. One thread uses it at a time.
#pragma once

#include <absl/numeric/int128.h>
#include <absl/status/statusor.h>
#include <absl/types/span.h>

#include <memory>
#include <string_view>

#include "optnoise/mechanisms/queries/partial_result.h"

namespace optnoise {

class QueryShape;

struct QueryRow {
  std::string_view person = {};  // Not read if each row is a person.
  std::string_view group = {};   // Not read unless the query is grouped.
  // One for each of Query::columns(). NaN is no value: the row still counts, but not toward that
  // column's sum or mean.
  absl::Span<const double> values = {};
};

class Accumulator {
 public:
  Accumulator(Accumulator&&) noexcept;
  Accumulator& operator=(Accumulator&&) noexcept;
  ~Accumulator();

  // Copies what it needs. After an error, such as a missing person, the row is not added.
  absl::Status Add(const QueryRow& row);
  // Uses the accumulator up.
  absl::StatusOr<PartialResult> Finish();

 private:
  friend class Query;
  class State;
  Accumulator(std::shared_ptr<const QueryShape> shape, uint64_t seed, absl::uint128 source);

  std::unique_ptr<State> state_;
};

}  // namespace optnoise
