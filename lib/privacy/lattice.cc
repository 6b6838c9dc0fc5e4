#include "optnoise/lib/privacy/internal/lattice.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "optnoise/lib/privacy/internal/numerics.h"

namespace optnoise::accounting {
namespace {

void MoveTop(Lattice& lattice, double points_down) {
  const double distance = points_down * lattice.step;
  lattice.top -= distance;
  lattice.drift += 0x1p-52 * (std::abs(lattice.top) + std::abs(distance));
  for (TiltedMasses* side : {&lattice.p, &lattice.q}) side->Scale(side->tilt * distance);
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

void Coarsen(Lattice& lattice) {
  double odd_weight = 0;
  for (size_t j = 1; j < lattice.size(); j += 2) odd_weight += lattice.p.weights[j];
  // The heavier half stays, which keeps atoms on points.
  const size_t offset = odd_weight > 0.5 ? 1 : 0;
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
    side->error = (side->error + 1e-300) * std::max(stay, up + down);
    side->log_scale_error += 0x1p-48 * (1 + side->tilt * step);
    side->Scale(log_most);
    side->Normalise();
  }
  lattice.step *= 2;
}

void TiltedMasses::Scale(double log_factor) {
  log_scale += log_factor;
  log_scale_error += 0x1p-53 * std::abs(log_scale) + 0x1p-50 * std::abs(log_factor);
}

void TiltedMasses::Normalise() {
  const double sum = std::max(std::accumulate(weights.begin(), weights.end(), 0.0), 1e-300);
  const double inverse = 1 / sum;
  for (double& weight : weights) weight *= inverse;
  error = error * inverse + 1e-290;
  log_scale_error += 0x1p-52;
  Scale(std::log(sum));
}

Lattice Discretise(const Term& term, Direction direction, double tilt, double top, double step,
                   size_t size, bool extended) {
  const auto last = static_cast<double>(size - 1);
  std::vector<double> cuts(size);
  for (size_t j = 0; j < size; ++j) {
    cuts[size - 1 - j] = term.Unsampled(top - static_cast<double>(j) * step, direction);
  }
  std::vector<Cell> cells = term.Cells(std::move(cuts), direction);

  Lattice lattice;
  lattice.top = top;
  lattice.step = step;
  // A cell's ends may be off by loss_error. Lowering all its losses by that, and raising any that
  // fall out of it, leaves its own loss at most 2 loss_error higher.
  const double loss_error = term.LossError(std::max(std::abs(top), std::abs(top - last * step)));
  lattice.drift = 2 * loss_error;
  std::erase_if(cells, [&](const Cell& cell) {
    const bool escapes = cell.high > top + loss_error;
    if (escapes) lattice.escaped += std::exp(cell.log_p + term.LogMassError(cell.log_p)) + 1e-320;
    return escapes;
  });

  // Each cell's share of the two points around it.
  struct Share {
    size_t point;
    double log_share;
    const Cell* cell;
  };
  std::vector<Share> shares;
  shares.reserve(2 * cells.size());
  for (const Cell& cell : cells) {
    const bool atom = cell.low == cell.high;
    const double depth =
        std::clamp(top - cell.loss - (atom ? 0 : 2 * loss_error), 0.0, last * step);
    const double nearest = std::round(depth / step);
    const double beyond = depth - nearest * step;
    if (std::abs(beyond) <= (atom ? loss_error : 0)) {
      shares.push_back({static_cast<size_t>(nearest), 0, &cell});
      continue;
    }
    const auto lower = static_cast<size_t>(nearest) + (beyond > 0 ? 1 : 0);
    const double above = beyond > 0 ? step - beyond : -beyond;
    shares.push_back({lower - 1, LogUpperShare(above, step), &cell});
    shares.push_back({lower, LogLowerShare(above, step), &cell});
  }

  lattice.p.tilt = tilt;
  lattice.q.tilt = tilt + 1;
  for (TiltedMasses* side : {&lattice.p, &lattice.q}) {
    const auto log_mass = side == &lattice.p ? &Cell::log_p : &Cell::log_q;
    const auto log_weight = [&](const Share& share) {
      return share.cell->*log_mass + share.log_share -
             side->tilt * static_cast<double>(share.point) * step;
    };
    double most = -1e300;
    for (const Share& share : shares) most = std::max(most, log_weight(share));
    // Rounding is relative to each weight. Counted so, it scales the answer; counted in `error`, it
    // is smaller, but swamps a tail that the tilt cannot lift.
    const double relative = extended ? term.LogMassError(-100) + 0x1p-50 * 100 : 0;
    side->log_scale_error = relative;
    // Knuth's two-sum keeps what each addition loses, however many cells meet at a point.
    side->weights.assign(size, 0);
    std::vector<double> lost(size);
    for (const Share& share : shares) {
      const double exponent = log_weight(share);
      if (!(exponent > most - 700)) continue;
      const double weight = std::exp(exponent - most);
      const double before =
          std::exchange(side->weights[share.point], side->weights[share.point] + weight);
      const double added = side->weights[share.point] - before;
      lost[share.point] += (before - (side->weights[share.point] - added)) + (weight - added);
      const double rounding =
          term.LogMassError(share.cell->*log_mass) + 0x1p-50 * std::abs(exponent);
      side->error += weight * std::max(rounding - relative, 0.0);
    }
    for (size_t j = 0; j < size; ++j) side->weights[j] += lost[j];
    side->log_scale = most;
    side->Normalise();
  }
  Trim(lattice, extended ? 0x1p-62 : 0x1p-50);
  return lattice;
}

}  // namespace optnoise::accounting
