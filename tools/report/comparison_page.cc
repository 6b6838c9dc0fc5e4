#include "optnoise/tools/report/comparison_page.h"

#include <absl/strings/str_format.h>

#include <cmath>

#include "optnoise/lib/support/interruption.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/optimizer/comparison/internal/advice.h"
#include "optnoise/tools/report/internal/comparison_charts.h"
#include "optnoise/tools/report/internal/document.h"

namespace optnoise {
namespace {

using internal::Element;
using internal::LossInWords;
using internal::Plot;

constexpr size_t kMostPlottedEpsilons = 6;

std::string SensitivityInWords(const Request& request) {
  const Sensitivity& sensitivity = request.sensitivity;
  const std::string among = request.dimension ? Concat(" of ", *request.dimension) : "";
  if (sensitivity.kind() == Sensitivity::Kind::kValues) {
    const bool one = request.dimension.value_or(sensitivity.count()) == 1;
    return absl::StrFormat("one person changes %d%s value%s by up to %g", sensitivity.count(),
                           among, one ? "" : "s", sensitivity.bound());
  }
  return absl::StrFormat("one person changes any%s values by up to %g in L%d norm", among,
                         sensitivity.bound(), sensitivity.kind() == Sensitivity::Kind::kL1 ? 1 : 2);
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
      "<th>Mean error</th><th>95% error</th>";
  if (comparison.equal_power) html += "<th>Epsilon</th>";
  if (comparison.false_alarm) {
    html +=
        Element("th", absl::StrFormat("Power at %g%% false alarms", 100 * *comparison.false_alarm));
  }
  html += "</tr></thead><tbody>\n";
  for (size_t i = 0; i < comparison.plans.size(); ++i) {
    const NoisePlan& plan = comparison.plans[i];
    const ErrorDistribution error = plan.error();
    html += (i == comparison.best ? "<tr class='best'>" : "<tr>") + Element("th", plan.mechanism);
    std::vector<double> figures = {plan.expected_loss, comparison.Gain(plan),
                                   error.MeanAbsoluteError(), error.ErrorBar(0.95)};
    if (comparison.equal_power) figures.push_back(plan.epsilon);
    if (comparison.false_alarm) figures.push_back(comparison.attacker_powers[i]);
    for (const double figure : figures) {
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

absl::StatusOr<ComparisonPage> ComparisonPage::Create(const ComparisonRequest& asked,
                                                      std::vector<Comparison> comparisons,
                                                      const std::function<void(double)>& advance) {
  if (comparisons.empty()) return Invalid("a page needs at least one comparison");
  ComparisonPage page;
  page.sweep_ = internal::SweepEpsilon(asked, comparisons, advance);
  OPTNOISE_RETURN_IF_ERROR(CheckInterruption());
  if (page.sweep_.empty()) return Invalid("no noise can serve this request");
  page.comparisons_ = std::move(comparisons);
  return page;
}

std::string ComparisonPage::Html(const std::string& title) const {
  std::string html = Element("p", RequestInWords(comparisons_.front().plans.front()));
  html += "\n<div class='advice'>";
  for (const Comparison& comparison : comparisons_) html += Element("p", comparison.recommendation);
  html += "</div>\n" + SideBySide(internal::ErrorChart(sweep_), internal::GainChart(sweep_));
  const size_t plot_every = (comparisons_.size() - 1) / kMostPlottedEpsilons + 1;
  for (size_t i = 0; i < comparisons_.size(); ++i) {
    const Comparison& one = comparisons_[i];
    html +=
        Element("h2", absl::StrFormat(
                          "%s %g", one.equal_power ? "The power of Laplace at epsilon" : "Epsilon",
                          one.epsilon)) +
        FiguresTable(one);
    if (i % plot_every == 0)
      html += SideBySide(internal::DensityChart(one), internal::TradeOffChart(one));
  }
  html += LeftOutList(comparisons_) +
          "<p class='note'>Errors are those of one value, and gain is Laplace's expected loss over "
          "the row's. The attacker tests whether one person is in the data, having seen every "
          "release; its curves are the accountant's bounds, so no real test falls below them. Made "
          "by optnoise from public parameters only.</p>\n";
  return internal::Document(title, html);
}

std::string ComparisonPage::GainSvg() const {
  const Request& request = sweep_.front().plans.front().request;
  Plot plot = internal::GainChart(sweep_);
  plot.title += ", in " + LossInWords(request.loss);
  plot.subtitle =
      absl::StrFormat("When %s, at delta %g", SensitivityInWords(request), request.delta);
  return PlotAsSvg(plot, "#757b84", 600);
}

}  // namespace optnoise
