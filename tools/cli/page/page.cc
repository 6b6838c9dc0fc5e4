#include "optnoise/tools/cli/page/page.h"

#include <absl/strings/str_format.h>

#include <cmath>

#include "optnoise/lib/support/status.h"
#include "optnoise/tools/cli/page/charts.h"
#include "optnoise/tools/cli/page/markup.h"

namespace optnoise::cli {
namespace {

constexpr size_t kMostPlottedEpsilons = 6;

constexpr std::string_view kPageHead = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,">
<style>
.optnoise { max-width: 62rem; margin: auto; padding: .5rem; font: 16px/1.5 system-ui, sans-serif;
            overflow-wrap: anywhere }
.optnoise h1 { font-size: 1.7rem; line-height: 1.2 }
.optnoise h2 { font-size: 1.25rem; margin-top: 2.2rem; border-bottom: 1px solid #8885 }
.optnoise .advice { padding: .1rem 1rem; border-left: 4px solid #159a62; background: #159a621a }
.optnoise .plots { display: grid; gap: 1.5rem 2rem; margin: 1.5rem 0; align-items: start;
                   grid-template-columns: repeat(auto-fit, minmax(min(22rem, 100%), 1fr)) }
.optnoise svg { width: 100%; max-width: 32rem; height: auto }
.optnoise .figures { overflow-x: auto }
.optnoise table { width: 100%; border-collapse: collapse; overflow-wrap: normal;
                  font-variant-numeric: tabular-nums }
.optnoise th, .optnoise td { padding: .3rem .5rem; border-bottom: 1px solid #8884; text-align: right }
.optnoise td { white-space: nowrap }
.optnoise th { vertical-align: bottom }
.optnoise th:first-child { text-align: left }
.optnoise tbody th { font-weight: inherit }
.optnoise .best { font-weight: 600; background: #159a621a }
.optnoise .note { font-size: .9rem; opacity: .8 }
@media (max-width: 30rem) {
  .optnoise table { font-size: .8rem }
  .optnoise th, .optnoise td { padding: .3rem .2rem }
}
</style>
)";

std::string Element(std::string_view tag, const std::string& text) {
  return Concat("<", tag, ">", EscapeMarkup(text), "</", tag, ">");
}

std::string SensitivityInWords(const Request& request) {
  const Sensitivity& sensitivity = request.sensitivity;
  const std::string among = request.dimension ? Concat(" of ", *request.dimension) : "";
  if (sensitivity.shape() == Sensitivity::Shape::kValues) {
    const bool one = request.dimension.value_or(sensitivity.count()) == 1;
    return absl::StrFormat("one person changes %d%s value%s by up to %g", sensitivity.count(),
                           among, one ? "" : "s", sensitivity.bound());
  }
  return absl::StrFormat("one person changes any%s values by up to %g in L%d norm", among,
                         sensitivity.bound(),
                         sensitivity.shape() == Sensitivity::Shape::kL1 ? 1 : 2);
}

std::string RequestInWords(const NoisePlan& plan) {
  const Request& request = plan.request;
  return absl::StrFormat(
      "The request: %s, with delta %g%s%s. The noise should have the least %s.",
      SensitivityInWords(request), request.delta,
      request.releases > 1 ? Concat(" over ", request.releases, " releases") : "",
      plan.type == ValueType::kInteger ? ", in whole numbers" : "", LossInWords(request.loss));
}

std::string FiguresTable(const Comparison& comparison) {
  std::string html =
      "<div class='figures'><table><thead><tr><th>Noise</th><th>Expected loss</th><th>Gain</th>"
      "<th>Mean error</th><th>95% error</th></tr></thead><tbody>\n";
  for (size_t i = 0; i < comparison.plans.size(); ++i) {
    const NoisePlan& plan = comparison.plans[i];
    const ErrorDistribution error = plan.error();
    html += (i == comparison.best ? "<tr class='best'>" : "<tr>") + Element("th", plan.mechanism);
    for (const double figure : {plan.expected_loss, comparison.Gain(plan),
                                error.MeanAbsoluteError(), error.ErrorBar(0.95)}) {
      html += Element("td", std::isnan(figure) ? "-" : absl::StrFormat("%.4g", figure));
    }
    html += "</tr>\n";
  }
  return html + "</tbody></table></div>\n";
}

std::string LeftOutList(const std::vector<Comparison>& asked) {
  std::string items;
  for (const Comparison& comparison : asked) {
    for (const Comparison::LeftOut& one : comparison.left_out) {
      const std::string item = Element("li", one.mechanism + ": " + one.reason);
      if (items.find(item) == std::string::npos) items += item;
    }
  }
  return items.empty() ? "" : "<h2>Left out</h2><ul>" + items + "</ul>\n";
}

std::string SideBySide(const Plot& left, const Plot& right) {
  return "<div class='plots'>\n" + PlotAsSvg(left) + PlotAsSvg(right) + "</div>\n";
}

}  // namespace

std::string ComparisonPage(const std::vector<Comparison>& asked,
                           const std::vector<Comparison>& sweep, const std::string& title) {
  std::string html =
      Concat(kPageHead, Element("title", title), "\n<main class='optnoise'>\n",
             Element("h1", title), Element("p", RequestInWords(asked.front().plans.front())));
  html += "\n<div class='advice'>";
  for (const Comparison& comparison : asked) html += Element("p", Recommendation(comparison));
  html += "</div>\n" + SideBySide(ErrorChart(sweep), GainChart(sweep));
  const size_t plot_every = (asked.size() - 1) / kMostPlottedEpsilons + 1;
  for (size_t i = 0; i < asked.size(); ++i) {
    html += Element("h2", absl::StrFormat("Epsilon %g", asked[i].epsilon)) + FiguresTable(asked[i]);
    if (i % plot_every == 0) html += SideBySide(DensityChart(asked[i]), TradeOffChart(asked[i]));
  }
  return html + LeftOutList(asked) +
         "<p class='note'>Errors are those of one value, and gain is Laplace's expected loss over "
         "the row's. The attacker tests whether one person is in the data, having seen every "
         "release; its curves are the accountant's bounds, so no real test falls below them. Made "
         "by optnoise from public parameters only.</p>\n</main>\n</html>\n";
}

absl::StatusOr<std::string> ComparisonPage(const Request& request,
                                           const std::vector<double>& epsilons, ValueType type,
                                           const std::string& title) {
  const NoiseChoice noise = {std::string(Family::kBest), request, type};
  OPTNOISE_ASSIGN_OR_RETURN(const std::vector<Comparison> asked, CompareAtEach(noise, epsilons));
  return ComparisonPage(asked, SweepEpsilon(noise, asked), title);
}

std::string GainSvg(const std::vector<Comparison>& sweep) {
  const Request& request = sweep.front().plans.front().request;
  Plot plot = GainChart(sweep);
  plot.title += ", in " + LossInWords(request.loss);
  plot.subtitle =
      absl::StrFormat("When %s, at delta %g", SensitivityInWords(request), request.delta);
  return PlotAsSvg(plot, "#757b84", 600);
}

}  // namespace optnoise::cli
