#include <absl/strings/match.h>

#include <cmath>

#include "optnoise/mechanisms/publication/publication.h"
#include "optnoise/tools/fuzz/properties/properties.h"

namespace optnoise::fuzz {

absl::Status CheckPublicationPlan(std::string_view text) {
  const absl::StatusOr<PublicationPlan> plan = PublicationPlan::Parse(text);
  if (!plan.ok()) {
    OPTNOISE_REQUIRE(IsClearRefusal(plan.status()) &&
                     absl::StartsWith(plan.status().message(), "plan"));
    return absl::OkStatus();
  }
  const absl::StatusOr<Publication> publication = Publication::Create(*plan);
  if (!publication.ok()) {
    OPTNOISE_REQUIRE(IsClearRefusal(publication.status()));
    return absl::OkStatus();
  }
  OPTNOISE_ASSIGN_OR_RETURN(const PublicationPlan again, PublicationPlan::Parse(plan->ToToml()));
  OPTNOISE_REQUIRE(again.ToToml() == plan->ToToml());
  const Budget left = plan->budget - publication->cost();
  OPTNOISE_REQUIRE(left.epsilon >= 0 && left.delta >= 0 && left.mu_squared >= 0);
  OPTNOISE_ASSIGN_OR_RETURN(const PublicationForecast forecast, publication->Forecast());
  for (const TableForecast& table : forecast.tables) {
    OPTNOISE_REQUIRE(table.name.find('/') == std::string::npos);
    OPTNOISE_REQUIRE(table.variance.value_or(0) >= 0 && std::isfinite(table.variance.value_or(0)));
  }
  return absl::OkStatus();
}

}  // namespace optnoise::fuzz
