// Counts, sums, means and other statistics of raw rows, overall or by group, private for each
// person.
//
//   absl::StatusOr<Query> query = Query::Create({.epsilon = 1, .delta = Rational(1, 1'000'000),
//       .count = true, .person = "patient", .group_by = {{"clinic"}}});
//   absl::StatusOr<CsvSource> source = CsvSource::FromFile("visits.csv");
//   absl::StatusOr<PartialResult> totals = query->Read(*source);
//   absl::StatusOr<ReleasedTable> table = query->Release(*std::move(totals));
//
// Guaranteed: the table has guarantee() for adding or removing all rows of one person, the limits
// that it chooses included.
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
#include "optnoise/mechanisms/queries/forecast.h"
#include "optnoise/mechanisms/queries/query_spec.h"
#include "optnoise/mechanisms/queries/released_table.h"

namespace optnoise {

class Query {
 public:
  static absl::StatusOr<Query> Create(QuerySpec spec);

  // The columns whose values a row carries, each once, in this order.
  const std::vector<std::string>& columns() const;
  // The group columns. The one of QuerySpec::grouped has an empty name.
  std::vector<std::string> group_columns() const;
  // Those asked for of: "people", "count", then each "sum_COLUMN", "mean_COLUMN", "median_COLUMN",
  // quantile such as "p90_COLUMN", "variance_COLUMN" and "stddev_COLUMN".
  std::vector<std::string> figure_names() const;
  Budget cost() const;  // Without a delta that nothing uses.
  Guarantee guarantee() const;
  std::string mechanism() const;  // Such as "hourglass" or "gaussian with group selection".
  absl::StatusOr<QueryForecast> Forecast() const;

  // Rows with equal keys must go to one accumulator. An error if the person is missing.
  absl::StatusOr<std::string> PersonKey(std::string_view person) const;
  // The name under which a row's group would be written. Nothing if it is not on the list.
  std::optional<std::string> GroupKey(std::string_view group) const;

  // The exact totals of a whole table, in one pass.
  absl::StatusOr<PartialResult> Read(TableSource& source) const;
  absl::StatusOr<Accumulator> NewAccumulator() const;
  // For tests: with one seed, a person's rows in one order are always bounded alike.
  absl::StatusOr<Accumulator> InsecureNewAccumulator(uint64_t seed) const;
  // Refuses bytes that are damaged, or that come from a query with other parameters. Bytes from
  // when a limit that is left out meant 1 are read, and later released, under that limit.
  absl::StatusOr<PartialResult> ReadPartial(std::string_view bytes) const;

  // Each call spends cost(). With a ledger, the table is returned only once that is on disk.
  absl::StatusOr<ReleasedTable> Release(PartialResult totals) const;
  absl::StatusOr<ReleasedTable> Release(PartialResult totals, const Ledger& ledger,
                                        std::string_view label) const;

 private:
  explicit Query(std::shared_ptr<const internal::QueryPlan> plan) : plan_(std::move(plan)) {}
  absl::StatusOr<std::shared_ptr<const internal::QueryPlan>> PlanFor(
      const PartialResult& totals) const;

  std::shared_ptr<const internal::QueryPlan> plan_;
};

}  // namespace optnoise
