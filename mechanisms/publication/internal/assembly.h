// Puts the parts' figures, or their forecasts, together as the plan's tables.
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <vector>

#include "optnoise/mechanisms/publication/internal/division.h"
#include "optnoise/mechanisms/publication/internal/totals_of_parts.h"
#include "optnoise/mechanisms/publication/published_tables.h"

namespace optnoise::internal {

struct Assembly {
  std::vector<std::string> FigureNames(size_t table) const;
  absl::StatusOr<PublishedTables> Tables(const std::vector<PartRelease>& releases) const;
  absl::StatusOr<PublicationForecast> Forecast() const;

  PublicationPlan plan;
  Division division;
  Parts parts;
};

}  // namespace optnoise::internal
