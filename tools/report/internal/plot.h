// A line plot, drawn as SVG that needs no style sheet, script or font file.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace optnoise::internal {

struct Plot {
  struct Point {
    double x;
    double y;
  };
  struct Series {
    std::string name;
    size_t style = 0;                // Picks the colour and the dashes.
    std::vector<Point> points = {};  // The line breaks at any that the axes cannot show.
    bool dotted = false;             // Marks each point.
  };
  struct Axis {
    std::string label;
    bool logarithmic = false;
    std::optional<double> least = {};  // Lower points are drawn at the edge.
  };

  std::string title;
  std::string subtitle;
  Axis x;
  Axis y;
  std::vector<Series> series = {};
};

// Text and axes take the colour `ink`. Without one, they take that of the text around them.
std::string PlotAsSvg(const Plot& plot, const std::string& ink = "currentColor", int width = 420);

}  // namespace optnoise::internal
