// Small plans and tables that several tests publish.
#pragma once

#include <string>

#include "optnoise/lib/support/status.h"
#include "optnoise/lib/tables/csv/csv_source.h"
#include "optnoise/mechanisms/publication/publication.h"
#include "optnoise/tests/support/status.h"

namespace optnoise {

inline absl::StatusOr<Publication> Planned(const std::string& toml) {
  OPTNOISE_ASSIGN_OR_RETURN(PublicationPlan plan, PublicationPlan::Parse(toml));
  return Publication::Create(std::move(plan));
}

inline PublicationTotals TotalsOf(const Publication& publication, const std::string& csv) {
  CsvSource source = CsvSource::FromText(csv);
  return Must(publication.Read(source));
}

inline PublishedTables Published(const Publication& publication, const std::string& csv) {
  return Must(publication.Release(TotalsOf(publication, csv)));
}

}  // namespace optnoise
