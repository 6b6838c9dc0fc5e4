// The exact totals of some of the people, on their way to a publication.
//
// They have no noise yet: they, and their bytes, are as private as the rows. They cannot be copied,
// and merging or releasing uses them up. Bytes can be read twice, so only a Ledger stops a second
// release of them.
#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <string>

#include "optnoise/lib/tables/row_rules.h"

namespace optnoise {

namespace internal {
struct TotalsOfParts;
}

class PublicationTotals {
 public:
  PublicationTotals(PublicationTotals&&) noexcept;
  PublicationTotals& operator=(PublicationTotals&&) noexcept;
  ~PublicationTotals();

  // Adds the totals of other people. No person may have rows in both, which cannot be checked
  // here: partition the rows by Publication::PersonKey. It refuses another plan's totals, and those
  // that are already in.
  absl::Status Merge(PublicationTotals other);
  // Publication::ReadPartial reads it back, on any machine.
  absl::StatusOr<std::string> Serialize() const;
  // What was read, matched and left out, with the notices for the holder of the rows. Not private.
  absl::StatusOr<ReadingReport> Report() const;

 private:
  friend class Publication;
  explicit PublicationTotals(internal::TotalsOfParts totals);
  absl::Status CheckUnused() const;
  absl::Status CheckPlan(const std::string& fingerprint) const;

  std::unique_ptr<internal::TotalsOfParts> totals_;
};

}  // namespace optnoise
