#include "optnoise/lib/privacy/lattice/internal/discretise.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "optnoise/lib/privacy/internal/effort.h"
#include "optnoise/lib/privacy/internal/numerics.h"

namespace optnoise::internal::accounting {
namespace {

// Each cell lies between two neighbouring points, or beyond the ends.
Lattice Place(std::vector<Cell> cells, const Term& term, const LossPoints& points,
              double loss_error, double tilt, bool extended) {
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
    if (escapes)
      lattice.escaped += std::exp(cell.log_p + term.LogMassError(cell.log_p)) + margin::kSubnormal;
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
    const double relative = extended ? term.LogMassError(-100) + margin::Exponent(100) : 0;
    side->log_scale_error = relative;
    std::vector<CompensatedSum> sums(size);  // Any number of cells can meet at a point.
    for (const Share& share : shares) {
      const double exponent = log_weight(share);
      if (!(exponent > most - 700)) continue;
      const double weight = std::exp(exponent - most);
      sums[share.point].Add(weight);
      const double rounding = term.LogMassError(share.cell->*log_mass) + margin::Exponent(exponent);
      side->error += weight * std::max(rounding - relative, 0.0);
    }
    for (const CompensatedSum& sum : sums) side->weights.push_back(sum.value());
    side->log_scale = most;
    side->Normalise();
  }
  Trim(lattice, extended ? effort::kTrimmedExtendedWeight : effort::kTrimmedWeight);
  return lattice;
}

}  // namespace

BulkAndRest Discretise(const Term& term, Direction direction, double tilt, const LossPoints& all,
                       const std::optional<LossPoints>& bulk, bool extended) {
  std::vector<double> cuts;
  const auto cut_at = [&](double loss) { cuts.push_back(term.UnsampledLoss(loss, direction)); };
  for (size_t j = all.size; j-- > 0;) {
    const double loss = all.At(j);
    const double half = all.step / 2;
    if (!bulk || loss < bulk->bottom() - half || loss > bulk->top + half) cut_at(loss);
  }
  for (size_t j = bulk ? bulk->size : 0; j-- > 0;) cut_at(bulk->At(j));
  std::vector<Cell> cells = term.Cells(std::move(cuts), direction);

  const double loss_error = term.LossError(std::max(std::abs(all.top), std::abs(all.bottom())));
  BulkAndRest release;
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
