// Boost's adaptive rules never look at the ends of an interval, so they miss a jump close to one,
// which is just where the best staircase puts it. The Lobatto-Kronrod pair includes the ends
// (Gander and Gautschi, "Adaptive quadrature - revisited").
#include "optnoise/lib/noise/internal/quadrature.h"

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>

namespace optnoise::internal {
namespace {

constexpr double kQuadratureTolerance = 1e-8;
constexpr int kMostPanels = 2000;
constexpr int kMostDepth = 18;

struct Panels {
  Integrand function;
  double tolerance;
  int left = kMostPanels;

  double Over(double from, double at_from, double to, double at_to, int depth) {
    const double half = (to - from) / 2;
    const double outer = std::sqrt(2.0 / 3) * half;
    const double inner = std::sqrt(0.2) * half;
    const double middle = from + half;
    const std::array x = {
        from, middle - outer, middle - inner, middle, middle + inner, middle + outer, to};
    std::array<double, 7> y = {at_from, 0, 0, 0, 0, 0, at_to};
    for (size_t i = 1; i < 6; ++i) y[i] = function(x[i]);
    const double coarse = half / 6 * (y[0] + y[6] + 5 * (y[2] + y[4]));
    const double fine =
        half / 1470 * (77 * (y[0] + y[6]) + 432 * (y[1] + y[5]) + 625 * (y[2] + y[4]) + 672 * y[3]);
    if (depth == 0) tolerance = kQuadratureTolerance * std::max(tolerance, std::abs(fine));
    if (!(std::abs(fine - coarse) > tolerance) || depth == kMostDepth || --left < 0) return fine;
    double sum = 0;
    for (size_t i = 0; i < 6; ++i) sum += Over(x[i], y[i], x[i + 1], y[i + 1], depth + 1);
    return sum;
  }
};

}  // namespace

double Integrate(Integrand function, double from, double to, double compared_with) {
  if (!(from < to)) return 0;
  return Panels{function, std::abs(compared_with)}.Over(from, function(from), to, function(to), 0);
}

bool Settled(double last, double sum) {
  return std::abs(last) <= std::max(1e-250, 1e-6 * std::abs(sum));
}

double IntegrateCost(const Cost& cost, Integrand density, double from, double to, double unit,
                     bool open_ended, double compared_with) {
  const auto weighted = [&](double size) { return cost.At(size) * density(size); };
  const std::vector<double> corners = cost.Corners();
  double sum = 0;
  double piece = 0;
  for (double length = std::max(unit, DBL_MIN); from < to; length *= 2) {
    const double end = std::min(to, from + length);
    piece = 0;
    while (from < end) {
      const auto corner = std::upper_bound(corners.begin(), corners.end(), from);
      const double stop = corner == corners.end() ? end : std::min(end, *corner);
      piece += Integrate(weighted, from, stop, std::abs(sum) + std::abs(compared_with));
      from = stop;
    }
    sum += piece;
  }
  // NOLINTNEXTLINE(bugprone-narrowing-conversions): misreads an infinite constant.
  return open_ended && !Settled(piece, std::abs(sum) + std::abs(compared_with)) ? kInfinity : sum;
}

}  // namespace optnoise::internal
