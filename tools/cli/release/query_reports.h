// What --dry-run and --check print.
#pragma once

#include <absl/status/status.h>

#include <string>
#include <string_view>
#include <vector>

#include "optnoise/lib/privacy/budget.h"
#include "optnoise/lib/tables/row_rules.h"
#include "optnoise/mechanisms/queries/forecast.h"
#include "optnoise/tools/cli/output/report.h"

namespace optnoise::cli {

// "epsilon 1, delta 1e-06"
std::string CostText(const Budget& cost);
Report CostReport(const Budget& cost, std::string_view mechanism);
Report FigureReport(const FigureForecast& figure);
Report ForecastReport(const Budget& cost, std::string_view mechanism,
                      const QueryForecast& forecast);

// It opens by saying that it is for the holder of the rows.
Report CheckReport(const ReadingReport& reading);

// The sentences follow as lines or, in JSON, under `key`. It all goes to standard output, and never
// to -o, which names where the private table is to be published.
absl::Status PrintWithSentences(Report report, std::string_view key,
                                const std::vector<std::string>& sentences, bool json);

}  // namespace optnoise::cli
