// A set of tables from one reading of the rows and one charge, with the least noise for all of
// them.
//
//   absl::StatusOr<Publication> publication =
//   Publication::Create(*PublicationPlan::Read("plan.toml")); absl::StatusOr<CsvSource> source =
//   CsvSource::FromFile("visits.csv"); absl::StatusOr<PublicationTotals> totals =
//   publication->Read(*source); absl::StatusOr<PublishedTables> published =
//   publication->Release(*std::move(totals));
//
// Guaranteed: all tables together have guarantee() for adding or removing all rows of one person.
// Counts and sums over public groups have the same totals wherever they overlap.
// Not guaranteed: errors, time and memory depend on the rows, and are for their holder only.
//
// A publication is an immutable value, cheap to copy and safe to share between threads.
#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "optnoise/lib/privacy/guarantee.h"
#include "optnoise/mechanisms/ledger/ledger.h"
#include "optnoise/mechanisms/publication/publication_plan.h"
#include "optnoise/mechanisms/publication/publication_totals.h"
#include "optnoise/mechanisms/publication/published_tables.h"

namespace optnoise {

class Publication {
 public:
  // Checks the plan and chooses what to measure.
  static absl::StatusOr<Publication> Create(PublicationPlan plan);

  const PublicationPlan& plan() const;
  Budget cost() const;  // Without a delta that nothing uses.
  Guarantee guarantee() const;
  std::string mechanism() const;  // Such as "geometric marginals".
  absl::StatusOr<PublicationForecast> Forecast() const;

  std::vector<ColumnRequest> requests() const;  // What Read asks of a source.
  // Rows with equal keys must be read together. An error if the person is missing.
  absl::StatusOr<std::string> PersonKey(std::string_view person) const;

  // The exact totals of all rows of some people, in one pass.
  absl::StatusOr<PublicationTotals> Read(TableSource& source) const;
  // Refuses bytes that are damaged, or that come from another plan.
  absl::StatusOr<PublicationTotals> ReadPartial(std::string_view bytes) const;

  // Each call spends cost(). With a ledger, the tables are returned only once that is on disk.
  absl::StatusOr<PublishedTables> Release(PublicationTotals totals) const;
  absl::StatusOr<PublishedTables> Release(PublicationTotals totals, const Ledger& ledger,
                                          std::string_view label) const;

 private:
  struct State;
  explicit Publication(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace optnoise
