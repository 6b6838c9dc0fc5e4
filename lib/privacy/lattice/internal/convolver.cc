#include "optnoise/lib/privacy/lattice/internal/convolver.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <optional>
#include <utility>

#include "optnoise/lib/privacy/internal/effort.h"
#include "optnoise/lib/privacy/internal/margins.h"

namespace optnoise::internal::accounting {
namespace {

using effort::kCorePoints;

// A lattice's weights as those of its heaviest run of points, plus `scale` times those of `rest`.
struct CoreAndRest {
  size_t first = 0;
  size_t end = 0;
  Lattice rest;
  double scale = 1;  // A power of two, with which the rest's weights sum to at most 1.

  explicit CoreAndRest(const Lattice& lattice) : rest(lattice) {
    const std::vector<double>& p = lattice.p.weights;
    double run = 0;
    double heaviest = -1;
    for (size_t j = 0; j < p.size(); ++j) {
      run += p[j] - (j >= kCorePoints ? p[j - kCorePoints] : 0);
      if (run < heaviest) continue;
      heaviest = run;
      end = j + 1;
    }
    first = end - std::min(end, kCorePoints);
    double most = 1e-100;
    for (std::vector<double>* weights : {&rest.p.weights, &rest.q.weights}) {
      std::fill_n(weights->data() + first, end - first, 0.0);
      most = std::max(most, std::accumulate(weights->begin(), weights->end(), 0.0));
    }
    scale = std::ldexp(1.0, std::ilogb(most) + 1);
    for (std::vector<double>* weights : {&rest.p.weights, &rest.q.weights}) {
      for (double& weight : *weights) weight /= scale;
    }
  }

  // Adds the core of `own`, convolved with `other` times `factor`, to `sum`.
  void AddCoreTimes(const std::vector<double>& own, const std::vector<double>& other, double factor,
                    std::vector<double>& sum) const {
    for (size_t i = first; i < end; ++i) {
      const double weight = own[i] * factor;
      for (size_t j = 0; j < other.size(); ++j) sum[i + j] += weight * other[j];
    }
  }
};

}  // namespace

// A rare sample leaves nearly all the weight on a few points, and the round-off that they spread
// over the tail is multiplied by the count. Summed directly, they add only a relative error.
double Convolver::ConvolveExtended(const Lattice& a, const Lattice& b, Lattice& sum) {
  const CoreAndRest of_a(a);
  const CoreAndRest of_b(b);
  const double scale = of_a.scale * of_b.scale;
  if (scale > 1.0 / 16) return extended_fourier_.Convolve(a, b, sum);
  const double round_off =
      extended_fourier_.Convolve(of_a.rest, &a == &b ? of_a.rest : of_b.rest, sum);
  for (const auto side : {&Lattice::p, &Lattice::q}) {
    std::vector<double>& weights = (sum.*side).weights;
    for (double& weight : weights) weight *= scale;
    of_a.AddCoreTimes((a.*side).weights, (b.*side).weights, 1, weights);
    of_b.AddCoreTimes((b.*side).weights, (of_a.rest.*side).weights, of_a.scale, weights);
    (sum.*side).log_scale_error = margin::DirectConvolution(kCorePoints);
  }
  return round_off * scale + std::max(margin::kUnderflowedWeights, effort::kLeastExtendedRoundOff);
}

Lattice Convolver::Convolve(const Lattice& a, const Lattice& b) {
  Lattice sum;
  const double round_off = extended_ ? ConvolveExtended(a, b, sum) : fourier_.Convolve(a, b, sum);
  sum.top = a.top + b.top;
  sum.step = a.step;
  sum.drift = a.drift + b.drift + margin::Sum(sum.top);
  sum.escaped = a.escaped + b.escaped;

  for (const auto side : {&Lattice::p, &Lattice::q}) {
    TiltedMasses& result = sum.*side;
    const TiltedMasses& first = a.*side;
    const TiltedMasses& second = b.*side;

    result.tilt = first.tilt;
    result.log_scale = first.log_scale + second.log_scale;
    result.log_scale_error +=
        first.log_scale_error + second.log_scale_error + margin::Sum(1, result.log_scale);
    result.error = (first.error + second.error + first.error * second.error + round_off) *
                   margin::kErrorGrowth;
  }
  Trim(sum, round_off / 8);
  return sum;
}

Lattice Convolver::Fitted(Lattice lattice) const {
  CutTop(lattice, lattice.escaped * cut_share_);
  while (lattice.size() > most_points_) Coarsen(lattice);
  return lattice;
}

BulkAndRest Convolver::Fitted(Lattice bulk, Lattice rest) const {
  while (bulk.size() > most_points_) CoarsenTo(2 * bulk.step, rest.top, bulk);
  if (bulk.step < rest.step) return {std::move(bulk), std::move(rest)};
  return {std::nullopt, Unite(std::move(bulk), std::move(rest), most_points_)};
}

Lattice Convolver::Whole(BulkAndRest parts) const {
  if (!parts.bulk) return std::move(parts.rest);
  return Unite(std::move(*parts.bulk), std::move(parts.rest), most_points_);
}

Lattice Convolver::ComposeLattices(Lattice a, Lattice b) {
  if (a.size() == 1) a.step = b.step;
  if (b.size() == 1) b.step = a.step;
  while (a.step != b.step) Coarsen(a.step < b.step ? a : b);
  return Fitted(Convolve(a, b));
}

// (A + R)(B + S) = AB + (A + R) S + RB, so a bulk is coarsened only in the rare company of a rest.
// The order of coarsening keeps the points of both products among those of AB.
BulkAndRest Convolver::Compose(BulkAndRest a, BulkAndRest b) {
  if (!a.bulk || !b.bulk) {
    return {std::nullopt, ComposeLattices(Whole(std::move(a)), Whole(std::move(b)))};
  }
  Lattice whole_a = Unite(*a.bulk, a.rest, most_points_);
  const double coarse = std::max(whole_a.step, b.rest.step);
  CoarsenTo(coarse, whole_a.top, whole_a);
  CoarsenTo(coarse, whole_a.top, a.rest);
  CoarsenTo(coarse, b.rest.top, b.rest);

  const double fine = std::max(a.bulk->step, b.bulk->step);
  CoarsenTo(fine, a.rest.top, *a.bulk);
  CoarsenTo(fine, b.rest.top, *b.bulk);
  Lattice bulk = Convolve(*a.bulk, *b.bulk);

  CoarsenTo(coarse, b.rest.top, *b.bulk);
  a.rest.escaped = 0;  // The whole has counted it.
  Lattice rest = Unite(Convolve(whole_a, b.rest), Convolve(a.rest, *b.bulk), 4 * most_points_);
  return Fitted(std::move(bulk), Fitted(std::move(rest)));
}

// (B + R)^2 = B^2 + (2B + R) R, which takes about half the transforms.
BulkAndRest Convolver::Square(BulkAndRest parts) {
  const Lattice& rest = parts.rest;
  if (!parts.bulk) return {std::nullopt, Fitted(Convolve(rest, rest))};
  Lattice bulk = Convolve(*parts.bulk, *parts.bulk);
  parts.bulk->p.Scale(std::numbers::ln2);
  parts.bulk->q.Scale(std::numbers::ln2);
  return Fitted(std::move(bulk), ComposeLattices(Whole(parts), rest));
}

BulkAndRest Convolver::Repeat(BulkAndRest power, int64_t count) {
  for (; count % 2 == 0; count /= 2) power = Square(std::move(power));
  BulkAndRest result = power;
  while ((count /= 2) > 0) {
    power = Square(std::move(power));
    if (count % 2 == 1) result = Compose(std::move(result), power);
  }
  return result;
}

}  // namespace optnoise::internal::accounting
