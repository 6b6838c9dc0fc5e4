// Counts, sums and means of raw rows, overall or by group, private for each person.
//
//   absl::StatusOr<Query> query =
//       Query::Create({.epsilon = 1, .count = true, .means = {{"pay", 0, 200'000}}});
//   absl::StatusOr<Accumulator> rows = query->NewAccumulator();
//   rows->Add({.person = "ann", .values = {61'000}});
//   absl::StatusOr<ReleasedTable> table = query->Release(*rows->Finish());
//
// Guaranteed: the table is (epsilon, delta)-private for adding or removing all rows of one person.
// The noise is chosen in Create, before any row is seen.
// Not guaranteed: errors, time and memory depend on the rows, and are for their holder only.
//
// A query is an immutable value, cheap to copy and safe to share between threads.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "optnoise/mechanisms/ledger/ledger.h"
#include "optnoise/mechanisms/queries/accumulator.h"
#include "optnoise/mechanisms/queries/group_selector.h"
#include "optnoise/mechanisms/queries/query_spec.h"
#include "optnoise/mechanisms/queries/released_table.h"

namespace optnoise {

class Query {
 public:
  static absl::StatusOr<Query> Create(QuerySpec spec);

  // The columns whose values a row carries, each once, in this order.
  const std::vector<std::string>& columns() const;
  // "count", then "sum_COLUMN" for each sum, then "mean_COLUMN" for each mean.
  std::vector<std::string> figure_names() const;
  Budget cost() const;
  std::string mechanism() const;  // Such as "hourglass" or "gaussian with group selection".
  const std::optional<GroupSelector>& selector() const;

  // Rows with equal keys must go to one accumulator. An error if the person is missing.
  absl::StatusOr<std::string> PersonKey(std::string_view person) const;
  // The name under which a row's group would be written. Nothing if it is not on the list.
  std::optional<std::string> GroupKey(std::string_view group) const;

  absl::StatusOr<Accumulator> NewAccumulator() const;
  // For tests: with one seed, a person's rows in one order are always bounded alike.
  absl::StatusOr<Accumulator> InsecureNewAccumulator(uint64_t seed) const;
  // Refuses bytes that are damaged, or that come from a query with other parameters.
  absl::StatusOr<PartialResult> ReadPartial(std::string_view bytes) const;

  // Each call spends cost(). With a ledger, the table is returned only once that is on disk.
  absl::StatusOr<ReleasedTable> Release(PartialResult totals) const;
  absl::StatusOr<ReleasedTable> Release(PartialResult totals, const Ledger& ledger,
                                        std::string_view label) const;

 private:
  struct State;
  explicit Query(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace optnoise
