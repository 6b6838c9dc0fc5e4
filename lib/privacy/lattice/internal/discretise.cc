#include "optnoise/lib/privacy/lattice/internal/discretise.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

namespace optnoise::internal::accounting {
namespace {

// Each cell lies between two neighbouring points, or beyond the ends.
Lattice Place(std::vector<Cell> cells, const Term& term, const Points& points, double loss_error,
              double tilt, bool extended) {
  const double top = points.top;
  const double step = points.step;
  const size_t size = points.size;
  const auto last = static_cast<double>(size - 1);
  Lattice lattice;
  lattice.top = top;
  lattice.step = step;
  // A cell's ends may be off by loss_error. Lowering all its losses by that, and raising any that
  // fall out of it, leaves its own loss at most 2 loss_error higher.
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

}  // namespace

Discretised Discretise(const Term& term, Direction direction, double tilt, const Points& all,
                       const std::optional<Points>& bulk, bool extended) {
  std::vector<double> cuts;
  const auto cut_at = [&](double loss) { cuts.push_back(term.Unsampled(loss, direction)); };
  for (size_t j = all.size; j-- > 0;) {
    const double loss = all.At(j);
    const double margin = all.step / 2;
    if (!bulk || loss < bulk->bottom() - margin || loss > bulk->top + margin) cut_at(loss);
  }
  for (size_t j = bulk ? bulk->size : 0; j-- > 0;) cut_at(bulk->At(j));
  std::vector<Cell> cells = term.Cells(std::move(cuts), direction);

  const double loss_error = term.LossError(std::max(std::abs(all.top), std::abs(all.bottom())));
  Discretised release;
  if (bulk) {
    const auto inner = std::stable_partition(cells.begin(), cells.end(), [&](const Cell& cell) {
      return cell.low < bulk->bottom() - loss_error || cell.high > bulk->top + loss_error;
    });
    release.bulk = Place({inner, cells.end()}, term, *bulk, loss_error, tilt, extended);
    cells.erase(inner, cells.end());
  }
  release.rest = Place(std::move(cells), term, all, loss_error, tilt, extended);
  return release;
}

}  // namespace optnoise::internal::accounting
