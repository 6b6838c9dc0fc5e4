#include "optnoise/optimizer/internal/gamma.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "optnoise/optimizer/internal/minimize.h"

namespace optnoise::internal {
namespace {

// With g = 1 / (e^epsilon - 1), the variance is least where (gamma + g)^3 is half the third central
// moment of the geometric. The difference of cubes avoids cancelling at a small epsilon.
double LeastVarianceGamma(double epsilon) {
  const double g = 1 / std::expm1(epsilon);
  const double mass = std::cbrt(g * (1 + g) * (1 + 2 * g) / 2);
  return g * (1 + 3 * g) / (2 * (mass * mass + mass * g + g * g));
}

}  // namespace

std::optional<double> ClosedFormGamma(double epsilon, double step, const Loss& loss) {
  const double parameter = loss.parameter();
  // The tail at a size is least when a band ends there. At a whole number of steps all gammas tie.
  const auto edge_at = [&](double fraction) {
    return fraction > 1e-280 ? std::min(fraction, 1.0) : LeastVarianceGamma(epsilon);
  };
  switch (loss.kind()) {
    case Loss::Kind::kPower:
      if (parameter == 1) return 1 / (1 + std::exp(epsilon / 2));
      if (parameter == 2) return LeastVarianceGamma(epsilon);
      return std::nullopt;
    case Loss::Kind::kExceeds:
      return edge_at(std::fmod(parameter, step) / step);
    case Loss::Kind::kQuantile: {
      // A little over, so that rounding cannot put the quantile on the steep side of the edge.
      const double rest = std::fmod(-std::log1p(-parameter), epsilon);
      return edge_at(std::expm1(rest) / std::expm1(epsilon) * (1 + 1e-10));
    }
    default:
      return std::nullopt;
  }
}

// For one value and a rising loss, the objective is a convex function over a linear one, so it has
// one minimum. The scan brackets it on both a linear and a logarithmic scale, since it can lie as
// low as e^-epsilon, and guards against the other minima that rounding or a cut can add.
double SearchGamma(double epsilon, absl::FunctionRef<double(double)> loss_at, double tolerance) {
  const double usual = LeastVarianceGamma(epsilon);
  std::vector<double> scan = {usual, 1e-4, 1e-2, 0.125, 0.25, 0.375, 0.5, 0.75, 1};
  for (int i = 1; i <= 8; ++i) {
    if (const double low = std::exp(-epsilon * i / 8); low < 5e-3) scan.push_back(low);
  }
  std::sort(scan.begin(), scan.end());
  scan.erase(std::unique(scan.begin(), scan.end(),
                         [&](double a, double b) { return b != usual && b < 1.01 * a; }),
             scan.end());
  size_t best = std::lower_bound(scan.begin(), scan.end(), usual) - scan.begin();
  double least = loss_at(scan[best]);
  for (size_t i = 0; i < scan.size(); ++i) {
    const double loss = scan[i] == usual ? least : loss_at(scan[i]);
    if (loss < least - 1e-12 * std::abs(least)) {
      least = loss;
      best = i;
    }
  }
  if (!std::isfinite(least)) return scan[best];
  const SearchRange range = {std::log(best == 0 ? scan[0] * 1e-4 : scan[best - 1]),
                             std::log(scan[best]),
                             std::log(scan[std::min(best + 1, scan.size() - 1)])};
  const auto on_logarithm = [&](absl::Span<const double> x) { return loss_at(std::exp(x[0])); };
  return std::min(1.0, std::exp(Minimize(on_logarithm, {range}, tolerance, 120)[0]));
}

double NearestWidth(double step, double gamma) {
  return std::clamp(std::round(gamma * step + 0.5), 1.0, step);
}

double SearchRoundedGamma(double epsilon, double real_gamma, absl::Span<const double> steps,
                          absl::FunctionRef<double(double)> loss_at) {
  const double searched = SearchGamma(epsilon, loss_at, 1e-6);
  double best = real_gamma;
  double least = loss_at(best);
  const auto consider = [&](double gamma) {
    if (const double loss = gamma > 0 && gamma <= 1 ? loss_at(gamma) : least; loss < least) {
      least = loss;
      best = gamma;
    }
  };
  consider(searched);
  for (const double step : steps) {
    for (const double near : {real_gamma, searched}) {
      for (const double side : {-0.5, 0.5}) consider((std::round(near * step) + side) / step);
    }
  }
  return best;
}

// Widths wrap around: gamma near 0 is nearly the same noise as gamma near 1.
double SearchWidth(double step, double gamma, absl::FunctionRef<double(double)> loss_at) {
  constexpr int kMostMoves = 16;
  double best = NearestWidth(step, gamma);
  if (step == 1) return best;
  double least = loss_at(best);
  const auto improves = [&](double width) {
    if (width < 1 || width > step) return false;
    const double loss = loss_at(width);
    if (!(loss < least)) return false;
    least = loss;
    best = width;
    return true;
  };
  improves(1);
  improves(step);
  for (const double direction : {-1.0, 1.0}) {
    for (int move = 0; move < kMostMoves; ++move) {
      if (!improves(best + direction) && !improves(best + 2 * direction)) break;
    }
  }
  return best;
}

}  // namespace optnoise::internal
