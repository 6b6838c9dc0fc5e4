// The dominating pair of each family of noise.
//
// Log-concave noise has a monotone likelihood ratio, so threshold tests are best at every shift and
// the full sensitivity is the worst one. Staircase noise is not log-concave, but at every shift up
// to the sensitivity its loss is -epsilon, 0 or epsilon. Such a pair is fixed by its total
// variation, which for symmetric unimodal noise grows with the shift.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "optnoise/lib/privacy/internal/loss_distribution.h"
#include "optnoise/lib/privacy/internal/numerics.h"

namespace optnoise::accounting {
namespace {

using internal::kInfinity;

void AddAtom(LossDistribution& pair, double loss, double log_mass) {
  if (log_mass > -kInfinity) pair.atoms.push_back({loss, log_mass});
}

// Symmetry gives the loss -x the mass of x times e^-x.
void AddMirroredAtoms(LossDistribution& pair, double loss, double log_mass) {
  AddAtom(pair, loss, log_mass);
  AddAtom(pair, -loss, log_mass - loss);
  pair.top = std::max(pair.top, loss);
}

LossDistribution ThreeLosses(double epsilon, double top_mass, double zero_mass, double delta) {
  LossDistribution pair;
  pair.infinite = delta;
  AddMirroredAtoms(pair, epsilon, std::log(top_mass));
  AddAtom(pair, 0, std::log(zero_mass));
  return pair;
}

// (e^epsilon - 1 + 2 delta) e^-epsilon. Cutting the tails leaves the share (1 - e^-epsilon) over
// this of the mass, since moving one strip outward divides a tail by e^epsilon.
double CutNormaliser(double epsilon, double delta) {
  return -std::expm1(-epsilon) + 2 * delta * std::exp(-epsilon);
}

LossDistribution LaplacePair(double epsilon, double delta) {
  if (epsilon < 1e-150) return ThreeLosses(epsilon, (1 - delta) / 2, 0, delta);
  LossDistribution pair = ThreeLosses(epsilon, 0.5 - delta, 0, delta);
  const double peak = epsilon / -std::expm1(-epsilon) * CutNormaliser(epsilon, delta) / 2;
  pair.ramps.push_back({epsilon, 2 * epsilon, std::log(peak), epsilon});
  return pair;
}

// The outputs strictly between the two centres are a Laplace ramp, cut into steps - 1 parts.
LossDistribution GeometricPair(double epsilon, double steps) {
  const double rate = epsilon / steps;
  if (rate < 1e-150) return ThreeLosses(epsilon, 1 / (1 + std::exp(-epsilon)), 0, 0);
  const double top_mass = 1 / (1 + std::exp(-rate));
  LossDistribution pair = ThreeLosses(epsilon, top_mass, 0, 0);
  const double inner = epsilon - rate;
  if (steps > 1) {
    pair.ramps.push_back({inner, 2 * inner, std::log(inner * top_mass) - rate, inner, steps - 1});
  }
  return pair;
}

// Between the two centres, the loss is epsilon over a length min(gamma, 1 - gamma), and 0 over the
// middle. With a cut, the loss is infinite on the last strip, whose mass also grows with the shift.
LossDistribution StaircasePair(double epsilon, double gamma, double delta) {
  if (gamma == 0) gamma = 1;        // The same noise.
  gamma = std::max(gamma, 1e-300);  // Below 1/2, a greater gamma promises less.
  const double drop = std::exp(-epsilon);
  const double peak = CutNormaliser(epsilon, delta) / (2 * (gamma + drop * (1 - gamma)));
  const double edge = peak * std::min(gamma, 1 - gamma);
  const double middle = peak * std::abs(1 - 2 * gamma) * (gamma < 0.5 ? drop : 1);
  return ThreeLosses(epsilon, 0.5 - delta + edge, middle, delta);
}

// A report holds the first of two categories, the second, both or neither. These are the numbers of
// such sets, over that of the first kind, and those with the true category weigh e^epsilon more.
LossDistribution SubsetPair(double epsilon, double categories, double size) {
  const double drop = std::exp(-epsilon);
  const double level = (size - 1) / (categories - size) + drop * (categories - size - 1) / size;
  const double total = 1 + drop + level;
  return ThreeLosses(epsilon, 1 / total, level / total, 0);
}

// P is the noise, and Q the noise plus 1. From x = 1/2 down, the loss is the rise of the potential
// -log density from |x| to 1 - x; the other half of the line is its mirror image.
LossDistribution ShapedPair(double width, const std::vector<double>& slopes) {
  const size_t last = slopes.size() - 1;
  const auto slope_at = [&](double x) {
    return slopes[static_cast<size_t>(std::min(std::abs(x) / width, static_cast<double>(last)))];
  };
  const auto rise = [&](double from, double to) {
    double sum = 0;
    for (size_t i = 0; i <= last; ++i) {
      const double start = static_cast<double>(i) * width;
      const double length = std::min(to, i == last ? to : start + width) - std::max(from, start);
      sum += slopes[i] * std::max(length, 0.0);
    }
    return sum;
  };
  const auto log_mass = [&](double near, double length) {  // Of [near, near + length].
    const double slope = slope_at(near + length / 2);
    return std::log(-std::expm1(-slope * length) / slope) - rise(0, near);
  };
  std::vector<double> cuts = {-kInfinity, 0.5};
  double log_total = -kInfinity;
  for (size_t i = 0; i <= last; ++i) {
    const double knot = static_cast<double>(i) * width;
    // NOLINTNEXTLINE(bugprone-narrowing-conversions): misreads an infinite constant.
    log_total = LogAdd(log_total, std::numbers::ln2 + log_mass(knot, i < last ? width : kInfinity));
    cuts.push_back(-knot);
    cuts.push_back(knot < 0.5 ? knot : 1 - knot);
  }
  std::sort(cuts.begin(), cuts.end());
  cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());

  LossDistribution pair;
  for (size_t i = 0; i + 1 < cuts.size(); ++i) {
    const double from = cuts[i];
    const double length = cuts[i + 1] - from;
    const double middle = from + (i == 0 ? 0 : length / 2);
    const double decay = std::copysign(slope_at(middle), middle);
    const double fall = slope_at(1 - middle) + decay;
    if (fall == 0) {
      AddMirroredAtoms(pair, -decay, log_mass(-cuts[i + 1], length) - log_total);
      continue;
    }
    const double top = rise(std::abs(from), 1 - from);
    const double bottom = rise(std::abs(cuts[i + 1]), 1 - cuts[i + 1]);
    const double log_scale = std::log(length) - log_total;
    pair.ramps.push_back({top, fall * length, log_scale - rise(0, std::abs(from)), decay * length});
    pair.ramps.push_back({-bottom, fall * length, log_scale - rise(0, 1 - cuts[i + 1]),
                          slope_at(1 - middle) * length});
  }
  return pair;
}

// Each side of the polygon is one outcome, with its rise under P and its run under Q.
LossDistribution CurvePair(const std::vector<double>& corners) {
  LossDistribution pair;
  pair.infinite = corners[1];
  for (size_t i = 2; i < corners.size(); i += 2) {
    const double log_p = std::log(corners[i + 1] - corners[i - 1]);
    const double log_q = std::log(corners[i] - corners[i - 2]);
    AddMirroredAtoms(pair, std::abs(log_p - log_q) + 0x1p-49 * (1 - log_p - log_q),
                     std::max(log_p, log_q));
  }
  AddAtom(pair, 0, std::log(1 - corners.back() - corners[corners.size() - 2]));
  return pair;
}

}  // namespace

LossDistribution Describe(const Guarantee& guarantee) {
  using Kind = Guarantee::Kind;
  const Guarantee::Parameters& p = guarantee.parameters();
  const double truthful = 1 / (1 + std::exp(-p.epsilon));
  switch (guarantee.kind()) {
    case Kind::kNothing:
      break;
    case Kind::kGaussian: {
      if (p.mu == 0) break;
      LossDistribution pair;
      pair.mu = std::max(p.mu, 1e-150);
      return pair;
    }
    case Kind::kLaplace:
    case Kind::kTruncatedLaplace:
      return LaplacePair(p.epsilon, p.delta);
    case Kind::kGeometric:
      return GeometricPair(p.epsilon, p.steps);
    case Kind::kStaircase:
    case Kind::kTruncatedStaircase:
      return StaircasePair(p.epsilon, p.gamma, p.delta);
    case Kind::kDp:  // Kairouz, Oh and Viswanath 2015.
      return ThreeLosses(p.epsilon, (1 - p.delta) * truthful, 0, p.delta);
    case Kind::kResponse:
      return SubsetPair(p.epsilon, p.categories, 1);
    case Kind::kSubsetResponse:
      return SubsetPair(p.epsilon, p.categories, p.size);
    case Kind::kUnaryResponse:  // The two categories' bits agree half of the time.
      return ThreeLosses(p.epsilon, truthful / 2, 0.5, 0);
    case Kind::kShaped:
      return ShapedPair(p.size, guarantee.table());
    case Kind::kCurve:
      return CurvePair(guarantee.table());
  }
  return ThreeLosses(0, 0, 1, 0);
}

}  // namespace optnoise::accounting
