#include "optnoise/tools/cli/release/query_reports.h"

#include <cmath>
#include <iostream>
#include <utility>

#include "optnoise/lib/support/status.h"

namespace optnoise::cli {
namespace {

double MuUp(const Budget& cost) {
  const double down = cost.MuDown();
  const bool exact = ToRational(down) * ToRational(down) == cost.mu_squared;
  return exact ? down : std::nextafter(down, HUGE_VAL);
}

}  // namespace

std::string CostText(const Budget& cost) {
  return Concat(
      cost.is_gaussian() ? Concat("mu ", MuUp(cost)) : "epsilon " + AmountToString(cost.epsilon),
      ", delta ", AmountToString(cost.delta));
}

Report CostReport(const Budget& cost, std::string_view mechanism) {
  Report report;
  if (cost.is_gaussian()) {
    report.Set("mu", MuUp(cost));
  } else {
    report.Set("epsilon", ToDouble(cost.epsilon, Rounding::kNearest));
  }
  report.Set("delta", ToDouble(cost.delta, Rounding::kNearest)).Set("mechanism", mechanism);
  return report;
}

Report FigureReport(const FigureForecast& figure) {
  Report report;
  report.Set("figure", figure.figure).Set("noise", figure.noise);
  report.Set("standard_deviation", figure.standard_deviation).Set("error_bar_95", figure.error_bar);
  report.Set("unit", figure.unit);
  return report;
}

Report ForecastReport(const Budget& cost, std::string_view mechanism,
                      const QueryForecast& forecast) {
  Report report = CostReport(cost, mechanism);
  for (const auto& [key, people] :
       {std::pair("people_for_even_chance", forecast.people_for_even_chance),
        std::pair("people_for_near_certainty", forecast.people_for_near_certainty),
        std::pair("people_for_closed_intervals", forecast.people_for_closed_intervals)}) {
    if (people) report.Set(key, std::ceil(*people));
  }
  std::vector<Report> figures;
  figures.reserve(forecast.figures.size());
  for (const FigureForecast& figure : forecast.figures) figures.push_back(FigureReport(figure));
  report.Set("figures", figures);
  return report;
}

Report CheckReport(const ReadingReport& reading) {
  Report report;
  report.Set("private", false);
  report.Set("note", "For the holder of the rows. These are private data: do not publish them.");
  report.Set("rows", reading.rows).Set("rows_used", reading.used).Set("people", reading.people);
  report.Set("rows_unmatched", reading.unlisted).Set("rows_filtered", reading.filtered);
  report.Set("rows_without_person", reading.without_person).Set("rows_skipped", reading.bad);
  return report;
}

absl::Status PrintWithSentences(Report report, std::string_view key,
                                const std::vector<std::string>& sentences, bool json) {
  if (json) {
    std::cout << report.Set(key, sentences).ToJson() << '\n';
  } else {
    std::cout << report.ToText() << (sentences.empty() ? "" : "\n");
    for (const std::string& sentence : sentences) std::cout << sentence << '\n';
  }
  return std::cout.flush() ? absl::OkStatus()
                           : absl::UnavailableError("cannot write standard output");
}

}  // namespace optnoise::cli
