#include "optnoise/tools/report/internal/plot.h"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "optnoise/tools/report/internal/axis_scale.h"
#include "optnoise/tools/report/internal/markup.h"

namespace optnoise::internal {
namespace {

constexpr double kPlotLeft = 74;
constexpr double kPlotRightMargin = 20;
constexpr double kPlotTop = 52;
constexpr double kPlotBottom = 262;
constexpr double kLegendTop = kPlotBottom + 62;
constexpr double kLegendRow = 20;
constexpr double kLegendColumn = 190;

// Each has a contrast of 3 to 1 on white and on near-black. Dashes tell apart curves that overlap.
struct LineStyle {
  const char* colour;
  const char* dashes;
  double width = 2;
};
constexpr std::array<LineStyle, 8> kLineStyles = {{{"#8a919b", "none", 4.5},
                                                   {"#2f7fe0", "none"},
                                                   {"#c47f00", "8 4"},
                                                   {"#159a62", "none"},
                                                   {"#b565d8", "2 4"},
                                                   {"#e0524a", "10 3 2 3"},
                                                   {"#d1569a", "5 5"},
                                                   {"#1596a8", "14 4"}}};

bool OnAxis(const Plot::Axis& axis, double value) {
  return std::isfinite(value) && (!axis.logarithmic || value > 0);
}

class Canvas {
 public:
  Canvas(const Plot& plot, int width)
      : plot_(plot),
        right_(width - kPlotRightMargin),
        x_(Fit(plot.x, &Plot::Point::x)),
        y_(Fit(plot.y, &Plot::Point::y).Padded(plot.y.least ? 0 : 0.05, 0.05)) {}

  bool Shows(Plot::Point point) const {
    return OnAxis(plot_.x, point.x) && OnAxis(plot_.y, point.y);
  }

  std::string Axes() const {
    std::string svg;
    std::string grid;
    for (const double tick : x_.Ticks()) {
      grid += absl::StrFormat("M%.1f %.1fV%.1f", X(tick), kPlotTop, kPlotBottom);
      svg += Text(X(tick), kPlotBottom + 18, "middle", AxisScale::Label(tick));
    }
    for (const double tick : y_.Ticks()) {
      grid += absl::StrFormat("M%.1f %.1fH%.1f", kPlotLeft, Y(tick), right_);
      svg += Text(kPlotLeft - 6, Y(tick) + 4, "end", AxisScale::Label(tick));
    }
    return svg + Text((kPlotLeft + right_) / 2, kPlotBottom + 37, "middle", plot_.x.label) +
           "<g transform='rotate(-90)'>" +
           Text(-(kPlotTop + kPlotBottom) / 2, 13, "middle", plot_.y.label) + "</g>" +
           absl::StrFormat(
               "<g fill='none' stroke='currentColor'><path d='%s' opacity='.18'/>"
               "<path d='M%.1f %.1fV%.1fH%.1f' opacity='.6'/></g>\n",
               grid, kPlotLeft, kPlotTop, kPlotBottom, right_);
  }

  std::string Curve(const Plot::Series& series) const {
    std::string line;
    std::string dots;
    bool joined = false;
    for (const Plot::Point point : series.points) {
      const bool shown = Shows(point);
      if (shown) {
        const std::string place = absl::StrFormat("%.1f %.1f", X(point.x), Y(point.y));
        line += (joined ? "L" : "M") + place;
        if (series.dotted || series.points.size() == 1) dots += "M" + place + "h0";
      }
      joined = shown;
    }
    std::string svg = absl::StrFormat("<path class='curve' d='%s' %s/>\n", line, Stroke(series));
    if (dots.empty()) return svg;
    return svg +
           absl::StrFormat("<path d='%s' stroke='%s' stroke-width='7' stroke-linecap='round'/>",
                           dots, StyleOf(series).colour);
  }

  static std::string Text(double x, double y, const char* anchor, const std::string& text) {
    return absl::StrFormat("<text x='%.1f' y='%.1f' text-anchor='%s'>%s</text>", x, y, anchor,
                           EscapeMarkup(text));
  }

  static std::string Stroke(const Plot::Series& series) {
    return absl::StrFormat(
        "fill='none' stroke='%s' stroke-dasharray='%s' stroke-width='%g' stroke-linejoin='round'",
        StyleOf(series).colour, StyleOf(series).dashes, StyleOf(series).width);
  }

 private:
  static LineStyle StyleOf(const Plot::Series& series) {
    return kLineStyles[series.style % kLineStyles.size()];
  }

  AxisScale Fit(const Plot::Axis& axis, double Plot::Point::*coordinate) const {
    double least = HUGE_VAL;
    double most = -HUGE_VAL;
    for (const Plot::Series& series : plot_.series) {
      for (const Plot::Point point : series.points) {
        if (!Shows(point)) continue;
        least = std::min(least, point.*coordinate);
        most = std::max(most, point.*coordinate);
      }
    }
    if (least > most) return {1, 10, axis.logarithmic};
    return {std::min(axis.least.value_or(least), most), most, axis.logarithmic};
  }

  double X(double x) const { return kPlotLeft + (right_ - kPlotLeft) * x_.Share(x); }
  double Y(double y) const {
    return kPlotBottom - (kPlotBottom - kPlotTop) * std::max(y_.Share(y), 0.0);
  }

  const Plot& plot_;
  double right_;
  AxisScale x_;
  AxisScale y_;
};

}  // namespace

std::string PlotAsSvg(const Plot& plot, const std::string& ink, int width) {
  const Canvas canvas(plot, width);
  const auto columns = static_cast<int>(std::max(1.0, (width - kPlotRightMargin) / kLegendColumn));
  std::string body = canvas.Axes();
  int entries = 0;
  double legend_y = kLegendTop;
  for (const Plot::Series& series : plot.series) {
    const auto shows = [&](Plot::Point point) { return canvas.Shows(point); };
    if (std::none_of(series.points.begin(), series.points.end(), shows)) continue;
    const std::div_t place = std::div(entries++, columns);
    const double legend_x = kPlotRightMargin + place.rem * kLegendColumn;
    legend_y = kLegendTop + place.quot * kLegendRow;
    body += canvas.Curve(series) +
            absl::StrFormat("<path d='M%.1f %.1fh26' %s/>", legend_x, legend_y - 4,
                            Canvas::Stroke(series)) +
            Canvas::Text(legend_x + 32, legend_y, "start", series.name);
  }
  if (entries == 0) body = Canvas::Text(width / 2.0, kPlotBottom / 2, "middle", "Nothing to show");
  return absl::StrFormat(
      "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %.0f' width='%d' role='img' "
      "color='%s' fill='currentColor' font-family='system-ui,sans-serif' font-size='14'>\n"
      "<title>%s</title><g font-size='16' font-weight='600'>%s</g>%s\n%s</svg>\n",
      width, legend_y + 10, width, EscapeMarkup(ink), EscapeMarkup(plot.title),
      Canvas::Text(2, 17, "start", plot.title), Canvas::Text(2, 36, "start", plot.subtitle), body);
}

}  // namespace optnoise::internal
