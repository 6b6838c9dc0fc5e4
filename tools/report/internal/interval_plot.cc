#include "optnoise/tools/report/internal/interval_plot.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "optnoise/lib/support/status.h"
#include "optnoise/tools/report/internal/axis_scale.h"
#include "optnoise/tools/report/internal/markup.h"

namespace optnoise::internal {
namespace {

constexpr size_t kMostListedRows = 24;
constexpr size_t kMostListedNames = 120;  // Where one column's names are all that tells rows apart.
constexpr size_t kMostPanels = 12;
constexpr size_t kMostDrawnRows = 1500;

struct Mark {
  std::string label;
  Figure figure;
};

struct Panel {
  std::string title;
  std::vector<Mark> marks;
};

// To about a tenth of the interval's half-width, with commas between thousands.
std::string Rounded(double number, const Figure& figure) {
  if (std::isnan(number)) return "blank";
  if (std::isinf(number)) return number > 0 ? "∞" : "-∞";
  const double width = figure.high - figure.low;
  const double resolution = std::isfinite(width) ? std::max(width / 20, 1e-9 * std::abs(number))
                                                 : std::abs(number) / 1000;
  if (std::abs(number) >= 1e15 || (resolution > 0 && resolution < 1e-9))
    return absl::StrFormat("%.4g", number);
  const int decimals =
      resolution > 0 ? std::max(0, -static_cast<int>(std::floor(std::log10(resolution)))) : 0;
  std::string digits = absl::StrFormat("%.*f", decimals, std::abs(number));
  for (size_t at = std::min(digits.find('.'), digits.size()); at > 3; at -= 3)
    digits.insert(at - 3, ",");
  return (number < 0 && digits.find_first_of("123456789") != std::string::npos ? "-" : "") + digits;
}

std::string TickLabel(double tick) {
  for (const auto& [unit, suffix] : {std::pair{1e9, "bn"}, {1e6, "m"}, {1e3, "k"}}) {
    if (std::abs(tick) >= unit && std::abs(tick) < 1e12)
      return AxisScale::Label(tick / unit) + suffix;
  }
  return AxisScale::Label(tick);
}

// A count or a sum is compared with zero, and any other figure with its neighbours.
AxisScale ScaleOf(const std::vector<Panel>& panels, bool from_zero) {
  double least = from_zero ? 0 : HUGE_VAL;
  double most = -least;
  for (const Panel& panel : panels) {
    for (const Mark& mark : panel.marks) {
      for (const double end : {mark.figure.low, mark.figure.value, mark.figure.high}) {
        if (!(std::abs(end) < 1e300)) continue;
        least = std::min(least, end);
        most = std::max(most, end);
      }
    }
  }
  return AxisScale(std::isfinite(least) ? least : 0, std::isfinite(most) ? most : 0, false)
      .Padded(0.03, 0.03);
}

double PercentAlong(const AxisScale& scale, double value) {
  return 100 * std::clamp(scale.Share(value), 0.0, 1.0);
}

bool HasInterval(const Figure& figure) {
  return std::isfinite(figure.low) || std::isfinite(figure.high);
}

std::string ListedBars(const std::vector<Mark>& marks, const AxisScale& scale) {
  std::string html = "<div class='bars'>\n";
  for (const auto& [label, figure] : marks) {
    html += Concat("<span>", EscapeMarkup(label), "</span><span class='number'>",
                   Rounded(figure.value, figure));
    if (HasInterval(figure)) {
      html += Concat(" <small>", Rounded(figure.low, figure), " to ", Rounded(figure.high, figure),
                     "</small>");
    }
    html += "</span><span class='track'>";
    if (HasInterval(figure)) {
      html +=
          absl::StrFormat("<i style='left:%.2f%%;right:%.2f%%'></i>",
                          PercentAlong(scale, figure.low), 100 - PercentAlong(scale, figure.high));
    }
    if (!std::isnan(figure.value)) {
      html += absl::StrFormat("<b style='left:%.2f%%'></b>", PercentAlong(scale, figure.value));
    }
    html += "</span>\n";
  }
  html += "<span class='axis'>";
  for (const double tick : scale.Ticks()) {
    html += absl::StrFormat("<small style='left:%.2f%%'>%s</small>", PercentAlong(scale, tick),
                            TickLabel(tick));
  }
  return html + "</span></div>\n";
}

std::string DrawnPanel(const Panel& panel, const AxisScale& scale, const std::string& along) {
  std::string ticks;
  std::string grid;
  for (const double tick : scale.Ticks()) {
    const double y = 100 - PercentAlong(scale, tick);
    ticks += absl::StrFormat("<small style='top:%.2f%%'>%s</small>", y, TickLabel(tick));
    grid += absl::StrFormat("M0 %.2fH100", y);
  }
  std::string intervals;
  std::string dots;
  const double step = 100 / static_cast<double>(panel.marks.size());
  for (size_t i = 0; i < panel.marks.size(); ++i) {
    const Figure& figure = panel.marks[i].figure;
    const double x = step * (static_cast<double>(i) + 0.5);
    if (HasInterval(figure)) {
      intervals += absl::StrFormat("M%.2f %.2fV%.2f", x, 100 - PercentAlong(scale, figure.low),
                                   100 - PercentAlong(scale, figure.high));
    }
    if (!std::isnan(figure.value)) {
      dots += absl::StrFormat("M%.2f %.2fh0", x, 100 - PercentAlong(scale, figure.value));
    }
  }
  const int width = panel.marks.size() > 60 ? 2 : 6;
  return Concat("<div class='panel'><span class='title'>", EscapeMarkup(panel.title),
                "</span><span class='ticks'>", ticks,
                "</span><svg viewBox='0 0 100 100' preserveAspectRatio='none' role='img' "
                "aria-label='Figures and intervals by ",
                EscapeMarkup(along), "'><path class='grid' d='", grid,
                "'/><path class='intervals' stroke-width='", width, "' d='", intervals,
                "'/><path class='dots' stroke-width='", width, "' d='", dots,
                "'/></svg><span class='ends'><small>", EscapeMarkup(panel.marks.front().label),
                "</small><small>", EscapeMarkup(along), "</small><small>",
                EscapeMarkup(panel.marks.back().label), "</small></span></div>\n");
}

std::string JoinedNames(const std::vector<std::string>& names) {
  return names.empty() ? "All" : absl::StrJoin(names, " · ");
}

// The first panels, with the first rows of each.
std::vector<Panel> PanelsAlong(const PublishedTable& table, size_t figure, size_t along) {
  std::vector<Panel> panels;
  absl::flat_hash_map<std::vector<std::string>, size_t> places;
  for (const ReleasedRow& row : table.rows) {
    std::vector<std::string> others = row.groups;
    others.erase(others.begin() + static_cast<ptrdiff_t>(along));
    if (!places.contains(others)) {
      if (panels.size() == kMostPanels) continue;
      places[others] = panels.size();
      panels.push_back({absl::StrJoin(others, " · "), {}});
    }
    std::vector<Mark>& marks = panels[places[others]].marks;
    if (marks.size() < kMostDrawnRows) marks.push_back({row.groups[along], row.figures[figure]});
  }
  return panels;
}

}  // namespace

std::string IntervalPlot(const PublishedTable& table, size_t figure, size_t along, bool ordered) {
  const std::string& name = table.figure_names[figure];
  const bool from_zero = name == "count" || name == "people" || name.starts_with("sum_");
  if (table.rows.size() <= (ordered ? kMostListedRows : kMostListedNames)) {
    std::vector<Panel> whole(1);
    for (const ReleasedRow& row : table.rows)
      whole[0].marks.push_back({JoinedNames(row.groups), row.figures[figure]});
    return ListedBars(whole[0].marks, ScaleOf(whole, from_zero));
  }
  const std::vector<Panel> panels = PanelsAlong(table, figure, along);
  const AxisScale scale = ScaleOf(panels, from_zero);
  std::string html = "<div class='panels'>\n";
  size_t drawn = 0;
  for (const Panel& panel : panels) {
    html += DrawnPanel(panel, scale, table.group_columns[along]);
    drawn += panel.marks.size();
  }
  html += "</div>\n";
  if (drawn == table.rows.size()) return html;
  return Concat(html, "<p class='note'>The plot shows ", drawn, " of the ", table.rows.size(),
                " rows.</p>\n");
}

std::string_view IntervalPlotStyle() {
  return R"(
.optnoise .bars { display: grid; grid-template-columns: fit-content(30%) auto auto minmax(35%, 1fr);
                  gap: .15rem 1rem; align-items: center; font-size: .92rem }
.optnoise small { opacity: .75; font-size: .78rem }
.optnoise .number { display: grid; grid-column: span 2; grid-template-columns: subgrid;
                    align-items: baseline; text-align: right; font-variant-numeric: tabular-nums }
.optnoise .number small { white-space: nowrap }
.optnoise .track, .optnoise .axis { position: relative; height: 1.3rem }
.optnoise .track { background: linear-gradient(#8884, #8884) center / 100% 1px no-repeat }
.optnoise .track i { position: absolute; top: 25%; height: 50%; background: #2a78d666 }
.optnoise .track b { position: absolute; top: 10%; height: 80%; width: 2px; margin-left: -1px;
                     background: #2a78d6 }
.optnoise .axis { grid-column: 4; border-top: 1px solid #888 }
.optnoise .axis small { position: absolute; transform: translateX(-50%); white-space: nowrap }
.optnoise .panels { display: grid; gap: 1rem 2rem;
                    grid-template-columns: repeat(auto-fit, minmax(min(17rem, 100%), 1fr)) }
.optnoise .panel { display: grid; grid-template-columns: 3rem minmax(0, 1fr); align-content: end }
.optnoise .panel .title { grid-column: 2 }
.optnoise .ticks { position: relative; grid-column: 1 }
.optnoise .ticks small { position: absolute; right: .4rem; transform: translateY(-50%);
                         white-space: nowrap }
.optnoise .panel svg { max-width: none; height: 12rem; overflow: visible; fill: none;
                       border-bottom: 1px solid #888 }
.optnoise .panel path { vector-effect: non-scaling-stroke }
.optnoise .grid { stroke: #8884 }
.optnoise .intervals { stroke: #2a78d655 }
.optnoise .dots { stroke: #2a78d6; stroke-linecap: round }
.optnoise .ends { grid-column: 2; display: flex; justify-content: space-between; gap: 1rem }
@media (max-width: 40rem) {
  .optnoise .bars { column-gap: .6rem; line-height: 1.2; row-gap: .35rem }
  .optnoise .number { display: block }
  .optnoise .number small { display: block; font-size: .68rem }
  .optnoise .axis small:nth-child(even) { display: none }
}
)";
}

}  // namespace optnoise::internal
