// Tells what a release will do, from its plan alone.
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <cmath>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/privacy/risk.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/queries/internal/release.h"
#include "optnoise/mechanisms/scaling/internal/scaled_total.h"

namespace optnoise::internal {
namespace {

// Where the rows decide the form, Gaussian noise is taken only if it is less. So the figures are
// those of pure noise.
bool ForecastsGaussian(const Purse& purse) { return !purse.allows(false); }

std::string NoiseOfScaled(const Purse& purse) {
  if (!purse.allows(true)) return "laplace";
  return purse.allows(false) ? "laplace or gaussian" : "gaussian";
}

class Forecaster {
 public:
  explicit Forecaster(const QueryPlan& plan)
      : plan_(plan), gaussian_(ForecastsGaussian(plan.purse)) {}

  absl::StatusOr<QueryForecast> Forecast() {
    if (plan_.threshold) AddThreshold(*plan_.threshold);
    for (const ScaledPart& part : plan_.scaled) AddScaled(part);
    if (plan_.selects_groups() && !plan_.threshold) AddScaledSelection();
    OPTNOISE_RETURN_IF_ERROR(AddStatistics());
    const auto place_of = [this](const FigureForecast& forecast) {
      return std::find_if(
          plan_.figures.begin(), plan_.figures.end(),
          [&](const AskedFigure& figure) { return figure.name == forecast.figure; });
    };
    std::sort(forecast_.figures.begin(), forecast_.figures.end(),
              [&](const auto& a, const auto& b) { return place_of(a) < place_of(b); });
    AddNotes();
    OPTNOISE_ASSIGN_OR_RETURN(forecast_.notes.emplace_back(), DescribeRisk(plan_.guarantee));
    return std::move(forecast_);
  }

 private:
  void AddThreshold(const GroupThreshold& threshold) {
    const ErrorDistribution error = threshold.noise().error();
    for (const size_t place : plan_.threshold_places) {
      forecast_.figures.push_back({plan_.figures[place].name, threshold.noise().plan().mechanism,
                                   std::sqrt(error.Variance()), error.ErrorBar()});
    }
    forecast_.people_for_even_chance = threshold.PeopleForChance(0.5);
    forecast_.people_for_near_certainty = threshold.PeopleForChance(0.99);
  }

  void NeedsLimit(const Purse& purse) {
    forecast_.people_for_closed_intervals = std::max(
        forecast_.people_for_closed_intervals.value_or(0), std::ceil(PeopleForLimit(purse)));
  }

  void AddScaled(const ScaledPart& part) {
    if (!part.place) return;
    const Purse purse = plan_.purse.Share(part.share);
    NeedsLimit(purse);
    const IndependentNoise noise(AfterLimitChoice(purse).Left(gaussian_), 1, 1);
    forecast_.figures.push_back({part.name, NoiseOfScaled(purse), noise.StandardDeviation(),
                                 noise.StandardDeviation() * noise.BarInDeviations(),
                                 "times the limit that is chosen for a person"});
  }

  // The threshold grows only with the logarithm of the limit, so a low one stands for all.
  void AddScaledSelection() {
    const Allowance allowance =
        AfterLimitChoice(plan_.purse.Share(plan_.scaled[0].share)).Left(gaussian_);
    const ScaledThreshold rule(allowance, 100, plan_.selection_delta);
    forecast_.people_for_even_chance = std::ceil(rule.threshold);
    forecast_.people_for_near_certainty = std::ceil(rule.threshold + 2.6 * rule.deviation);
  }

  absl::Status AddStatistics() {
    Purse purse = plan_.purse.Share(plan_.statistics_share);
    const bool chosen = plan_.row_limit == RowLimit::kChosen;
    if (chosen) {
      NeedsLimit(purse);
      purse = AfterLimitChoice(purse);
    }
    for (const StatisticPart& part : plan_.statistics) {
      OPTNOISE_ASSIGN_OR_RETURN(
          std::vector<FigureForecast> figures,
          part.statistic->Forecast(plan_.reach, plan_.AllowanceOf(part, purse, gaussian_)));
      for (FigureForecast& figure : figures) {
        if (chosen && part.statistic->weighs_rows() && !figure.unit.empty())
          figure.unit += ", times the limit on a person's rows";
        forecast_.figures.push_back(std::move(figure));
      }
    }
    return absl::OkStatus();
  }

  void AddNotes() {
    if (forecast_.people_for_even_chance && forecast_.people_for_near_certainty) {
      forecast_.notes.push_back(absl::StrFormat(
          "A group needs about %.0f people for an even chance of being shown, and %.0f for a "
          "chance "
          "of 99%%.%s",
          *forecast_.people_for_even_chance, *forecast_.people_for_near_certainty,
          plan_.threshold ? "" : " It needs more if they are in other groups too."));
    }
    if (forecast_.people_for_closed_intervals) {
      forecast_.notes.push_back(absl::StrFormat(
          "How much of one person counts will be chosen privately. That takes about %.0f people in "
          "all: with fewer, intervals are open and sums are blank.",
          *forecast_.people_for_closed_intervals));
    }
  }

  const QueryPlan& plan_;
  bool gaussian_;
  QueryForecast forecast_;
};

}  // namespace

absl::StatusOr<QueryForecast> ForecastOf(const QueryPlan& plan) {
  const DefaultFloatingPoint environment;
  return Forecaster(plan).Forecast();
}

std::string MechanismOf(const QueryPlan& plan) {
  std::vector<std::string> names;
  const auto add = [&names](std::string name) {
    if (std::find(names.begin(), names.end(), name) == names.end())
      names.push_back(std::move(name));
  };
  if (plan.threshold && !plan.threshold_places.empty())
    add(plan.threshold->noise().plan().mechanism);
  for (const ScaledPart& part : plan.scaled) {
    if (part.place) add(NoiseOfScaled(plan.purse));
  }
  for (const StatisticPart& part : plan.statistics) {
    std::string name = part.statistic->mechanism(ForecastsGaussian(plan.purse));
    if (plan.purse.allows(false) && plan.purse.allows(true)) {
      const std::string other = part.statistic->mechanism(true);
      if (other != name) name += " or " + other;
    }
    add(std::move(name));
  }
  if (names.empty()) return "group selection";
  return Concat(absl::StrJoin(names, ", "), plan.selects_groups() ? " with group selection" : "");
}

}  // namespace optnoise::internal
