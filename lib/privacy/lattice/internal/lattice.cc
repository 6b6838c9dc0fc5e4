#include "optnoise/lib/privacy/lattice/internal/lattice.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "optnoise/lib/privacy/internal/numerics.h"

namespace optnoise::internal::accounting {
namespace {

void MoveTop(Lattice& lattice, double points_down) {
  const double distance = points_down * lattice.step;
  lattice.top -= distance;
  lattice.drift += margin::Sum(lattice.top, distance);
  for (TiltedMasses* side : {&lattice.p, &lattice.q}) side->Scale(side->tilt * distance);
}

void KeepEveryOther(Lattice& lattice, size_t offset) {
  MoveTop(lattice, -static_cast<double>(offset));
  const double step = lattice.step;
  const double log_share = -std::log1p(std::exp(-step));
  for (TiltedMasses* side : {&lattice.p, &lattice.q}) {
    const double log_up = log_share + side->tilt * step;
    const double log_most = std::max(log_up, 0.0);
    const double stay = std::exp(-log_most);
    const double up = std::exp(log_up - log_most);
    const double down = std::exp(log_share - (side->tilt + 1) * step - log_most);
    std::vector<double> coarse((side->weights.size() + offset) / 2 + 1);
    for (size_t j = offset; j < side->weights.size() + offset; ++j) {
      const double weight = side->weights[j - offset];
      coarse[j / 2] += weight * (j % 2 == 0 ? stay : up);
      if (j % 2 == 1) coarse[j / 2 + 1] += weight * down;
    }
    side->weights = std::move(coarse);
    side->error = (side->error + margin::kUnderflowedMass) * std::max(stay, up + down);
    side->log_scale_error += margin::Coarsening(side->tilt, step);
    side->Scale(log_most);
    side->Normalise();
  }
  lattice.step *= 2;
}

// Adds `part` to `sum`, whose scale is no less, from point `first` on.
void AddMasses(const TiltedMasses& part, size_t first, TiltedMasses& sum) {
  const double log_factor = part.log_scale - sum.log_scale;
  const double factor = std::exp(log_factor);
  for (size_t j = 0; j < part.weights.size(); ++j) {
    sum.weights[first + j] += factor * part.weights[j];
  }
  sum.error += std::max(factor, margin::kUnderflowedMass) * part.error;
  const double rounding = margin::Rescaling(log_factor);
  sum.log_scale_error = std::max(sum.log_scale_error, part.log_scale_error + rounding);
}

}  // namespace

void Trim(Lattice& lattice, double allowance) {
  const bool keep_q = lattice.q.error < 0.1;
  const auto weight = [&](size_t j) {
    return lattice.p.weights[j] + (keep_q ? lattice.q.weights[j] : 0);
  };
  size_t first = 0;
  size_t end = lattice.size();
  for (double sum = 0; first + 1 < end && (sum += weight(first)) <= allowance;) ++first;
  for (double sum = 0; first + 1 < end && (sum += weight(end - 1)) <= allowance;) --end;
  for (TiltedMasses* side : {&lattice.p, &lattice.q}) {
    std::vector<double>& weights = side->weights;
    const auto from = weights.begin() + static_cast<ptrdiff_t>(first);
    const auto to = weights.begin() + static_cast<ptrdiff_t>(end);
    side->error += std::accumulate(weights.begin(), from, std::accumulate(to, weights.end(), 0.0));
    weights = std::vector<double>(from, to);
  }
  MoveTop(lattice, static_cast<double>(first));
}

// At most the computed weights escape. True mass beyond them is error, which covers dropped points.
void CutTop(Lattice& lattice, double allowance) {
  if (!(allowance > 1e-295)) return;
  const TiltedMasses& p = lattice.p;
  size_t cut = 0;
  double mass = 0;
  for (; cut + 1 < lattice.size(); ++cut) {
    const double rise = p.tilt * static_cast<double>(cut) * lattice.step;
    const double log_error = p.log_scale_error + margin::PointLogMass(p.log_scale, rise);
    const double more =
        std::exp(std::log(p.weights[cut]) + p.log_scale + rise + log_error) + margin::kSubnormal;
    if (!(mass + more <= allowance)) break;
    mass = AddUp(mass, more);
  }
  if (cut == 0) return;
  lattice.escaped += mass;
  for (TiltedMasses* side : {&lattice.p, &lattice.q}) {
    side->weights.erase(side->weights.begin(), side->weights.begin() + static_cast<ptrdiff_t>(cut));
    side->Normalise();
  }
  MoveTop(lattice, static_cast<double>(cut));
}

// The heavier half stays, which keeps atoms on points.
void Coarsen(Lattice& lattice) {
  double odd_weight = 0;
  for (size_t j = 1; j < lattice.size(); j += 2) odd_weight += lattice.p.weights[j];
  KeepEveryOther(lattice, odd_weight > 0.5 ? 1 : 0);
}

void CoarsenTo(double step, double loss, Lattice& lattice) {
  while (lattice.step < step) {
    const double steps = std::round((lattice.top - loss) / lattice.step);
    KeepEveryOther(lattice, std::fmod(steps, 2) == 0 ? 0 : 1);
  }
}

Lattice Unite(Lattice a, Lattice b, size_t most_points) {
  if (a.step < b.step) std::swap(a, b);
  const double span = std::max(a.top, b.top) - std::min(a.bottom(), b.bottom());
  while (span > a.step * static_cast<double>(most_points)) Coarsen(a);
  CoarsenTo(a.step, a.top, b);

  if (a.top < b.top) std::swap(a, b);
  const double points_between = std::round((a.top - b.top) / a.step);
  const auto first = static_cast<size_t>(points_between);
  MoveTop(b, -points_between);
  a.drift = std::max(a.drift, b.drift + 2 * std::abs(a.top - b.top));
  a.escaped += b.escaped;
  const size_t size = std::max(a.size(), first + b.size());
  for (const auto side : {&Lattice::p, &Lattice::q}) {
    TiltedMasses both = {.weights = std::vector<double>(size),
                         .tilt = (a.*side).tilt,
                         .log_scale = std::max((a.*side).log_scale, (b.*side).log_scale)};
    AddMasses(a.*side, 0, both);
    AddMasses(b.*side, first, both);
    both.Normalise();
    a.*side = std::move(both);
  }
  return a;
}

void TiltedMasses::Scale(double log_factor) {
  log_scale += log_factor;
  log_scale_error += margin::Units(std::abs(log_scale)) + margin::Exponent(log_factor);
}

void TiltedMasses::Normalise() {
  const double sum = std::max(std::accumulate(weights.begin(), weights.end(), 0.0), 1e-300);
  const double inverse = 1 / sum;
  for (double& weight : weights) weight *= inverse;
  error = error * inverse + margin::kUnderflowedWeights;
  log_scale_error += margin::Units(2);  // The inverse, and the product.
  Scale(std::log(sum));
}

}  // namespace optnoise::internal::accounting
