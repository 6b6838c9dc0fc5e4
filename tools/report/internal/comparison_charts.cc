#include "optnoise/tools/report/internal/comparison_charts.h"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "optnoise/lib/privacy/trade_off.h"
#include "optnoise/optimizer/comparison/internal/advice.h"
#include "optnoise/optimizer/comparison/internal/side_by_side.h"

namespace optnoise::internal {
namespace {

constexpr double kSweepFrom = 0.1;
constexpr double kSweepTo = 10;
constexpr int kSweepSteps = 24;
constexpr int kComposedSweepSteps = 6;  // Where each plan runs the accountant.
constexpr int kDensitySteps = 240;      // On each side of zero.
constexpr int kTradeOffSteps = 100;
constexpr double kMostDottedWholeNumbers = 20;

// A family has the same style in every plot.
Plot::Series SeriesOf(const std::string& mechanism) {
  const std::vector<std::string_view> names = FamilyNames();
  const size_t place = std::find(names.begin(), names.end(), mechanism) - names.begin();
  return {mechanism, place - 1};
}

std::string WhereCompared(const Comparison& comparison) {
  if (comparison.equal_power) return "At equal power. ";
  return absl::StrFormat("At epsilon %g. ", comparison.epsilon);
}

using PlottedFigure = std::function<double(const Comparison&, const NoisePlan&)>;

Plot AgainstEpsilon(Plot plot, const std::vector<Comparison>& sweep, const PlottedFigure& figure) {
  plot.x = {"epsilon", true};
  plot.y.logarithmic = true;
  for (const Comparison& comparison : sweep) {
    for (const NoisePlan& plan : comparison.plans) {
      auto series = std::find_if(plot.series.begin(), plot.series.end(),
                                 [&](const auto& known) { return known.name == plan.mechanism; });
      if (series == plot.series.end())
        series = plot.series.insert(series, SeriesOf(plan.mechanism));
      series->points.push_back({comparison.epsilon, figure(comparison, plan)});
    }
  }
  return plot;
}

}  // namespace

std::vector<Comparison> SweepEpsilon(const ComparisonRequest& asked,
                                     const std::vector<Comparison>& in_hand,
                                     const std::function<void(double)>& advance) {
  double from = kSweepFrom;
  double to = kSweepTo;
  for (const Comparison& comparison : in_hand) {
    from = std::min(from, comparison.epsilon);
    to = std::max(to, comparison.epsilon);
  }
  const Request& request = asked.request;
  const bool composed =
      request.delta > 0 && (request.releases > 1 || request.sensitivity.count() > 1);
  const int steps = composed ? kComposedSweepSteps : kSweepSteps;
  std::vector<Comparison> sweep;
  if (!asked.equal_power) sweep = in_hand;
  for (int i = 0; i <= steps; ++i) {
    const double epsilon = std::min(to, from * std::pow(to / from, static_cast<double>(i) / steps));
    absl::StatusOr<Comparison> comparison = PlanSideBySide(asked, epsilon);
    if (comparison.ok()) sweep.push_back(*std::move(comparison));
    if (advance) advance(1.0 / (steps + 1));
  }
  std::sort(sweep.begin(), sweep.end(),
            [](const Comparison& a, const Comparison& b) { return a.epsilon < b.epsilon; });
  return sweep;
}

Plot ErrorChart(const std::vector<Comparison>& sweep) {
  const std::string loss = LossInWords(sweep.front().plans.front().request.loss);
  bool positive = true;
  Plot plot = AgainstEpsilon({"Error against epsilon", "Lower is better", {}, {loss}}, sweep,
                             [&](const Comparison&, const NoisePlan& plan) {
                               positive &= plan.expected_loss > 0;
                               return plan.expected_loss;
                             });
  plot.y.logarithmic = positive;
  return plot;
}

Plot GainChart(const std::vector<Comparison>& sweep) {
  return AgainstEpsilon(
      {"Gain over Laplace", "Above 1 is better than Laplace", {}, {"times less expected loss"}},
      sweep,
      [](const Comparison& comparison, const NoisePlan& plan) { return comparison.Gain(plan); });
}

Plot DensityChart(const Comparison& comparison) {
  const NoisePlan& best = comparison.plans[comparison.best];
  const NoisePlan* const laplace = comparison.Find(Family::kLaplace);
  const bool integer = best.type == ValueType::kInteger;
  double reach = best.error().ErrorBar(0.995);
  if (laplace != nullptr)
    reach = std::max(reach, std::min(laplace->error().ErrorBar(0.99), 4 * reach));
  if (integer) reach = std::max(std::ceil(reach), 3.0);
  const int steps =
      integer ? static_cast<int>(std::min<double>(reach, kDensitySteps)) : kDensitySteps;

  Plot plot = {"The noise on one value",
               WhereCompared(comparison) + "Narrower is better",
               {"error"},
               {integer ? "probability" : "density", false, 0}};
  double lowest_peak = HUGE_VAL;
  double highest_peak = 0;
  for (const NoisePlan& plan : comparison.plans) {
    const ErrorDistribution error = plan.error();
    Plot::Series series = SeriesOf(plan.mechanism);
    series.dotted = integer && reach <= kMostDottedWholeNumbers;
    series.points.resize(2 * steps + 1);
    for (int i = 0; i <= steps; ++i) {
      const double size = integer ? std::round(reach * i / steps) : reach * i / steps;
      const double density = error.Density(size);
      series.points[steps - i] = {-size, density};
      series.points[steps + i] = {size, density};
    }
    lowest_peak = std::min(lowest_peak, series.points[steps].y);
    highest_peak = std::max(highest_peak, series.points[steps].y);
    plot.series.push_back(std::move(series));
  }
  if (highest_peak > 20 * lowest_peak) plot.y = {plot.y.label, true, lowest_peak / 100};
  return plot;
}

Plot TradeOffChart(const Comparison& comparison) {
  Plot plot = {"What the best attacker achieves",
               WhereCompared(comparison) + "Higher is more private",
               {"chance of a false alarm"},
               {"chance of missing the person", false, 0}};
  for (const NoisePlan& plan : comparison.plans) {
    const absl::StatusOr<TradeOff> curve =
        TradeOff::Of(plan.guarantee.Repeated(plan.request.releases));
    if (!curve.ok()) {
      plot.subtitle = WhereCompared(comparison) + "No curve for " + plan.mechanism;
      continue;
    }
    Plot::Series series = SeriesOf(plan.mechanism);
    // The curve is its own mirror image, which places points on its steep half too.
    for (int i = 0; i <= kTradeOffSteps; ++i) {
      const double false_alarm = static_cast<double>(i) / kTradeOffSteps;
      const double miss = 1 - curve->Power(false_alarm);
      series.points.push_back({false_alarm, miss});
      series.points.push_back({miss, false_alarm});
    }
    std::sort(series.points.begin(), series.points.end(),
              [](Plot::Point a, Plot::Point b) { return a.x - a.y < b.x - b.y; });
    plot.series.push_back(std::move(series));
  }
  return plot;
}

}  // namespace optnoise::internal
