#include "optnoise/lib/privacy/internal/term.h"

#include <algorithm>
#include <cmath>

#include "optnoise/lib/privacy/internal/numerics.h"

namespace optnoise::internal::accounting {
namespace {

// log(1 - rate + rate e^loss), and its inverse.
double MixedLoss(double loss, double rate) {
  if (loss > 700 || (loss < -1 && rate > 0.5)) {
    return LogAdd(std::log1p(-rate), std::log(rate) + loss);
  }
  return std::log1p(rate * std::expm1(loss));
}
double UnmixedLoss(double loss, double rate) {
  if (std::abs(loss) > 1) return LogSubtract(loss, std::log1p(-rate)) - std::log(rate);
  return std::log1p(std::max(std::expm1(loss) / rate, -1.0));
}

bool MixesP(double loss, Direction direction) {
  return direction == Direction::kRemove || (direction == Direction::kSymmetric && loss > 0);
}

// The logarithm of the mean of e^(x t) over t in [-1/2, 1/2].
double LogMeanExp(double x) {
  const double y = std::abs(x);
  if (y < 0.01) return y * y * (1.0 / 24 - y * y * (1.0 / 2880 - y * y / 181440));
  return y / 2 + std::log(-std::expm1(-y) / y);
}

void CutRamp(const LossDistribution::Ramp& ramp, double scale, const std::vector<double>& cuts,
             std::vector<Cell>& cells) {
  auto below = std::lower_bound(cuts.begin(), cuts.end(), ramp.top);
  double high = ramp.top;
  for (double from = 0; from < 1;) {
    const double bottom = ramp.top - ramp.span;
    const double low = below == cuts.begin() ? bottom : std::max(*--below, bottom);
    double to = low == bottom ? 1 : std::min((ramp.top - low) / ramp.span, 1.0);
    if (ramp.points > 0) to = std::round(to * ramp.points) / ramp.points;
    if (to > from) {
      const double length = to - from;
      const double middle = from + length / 2;
      const double bulge = LogMeanExp(ramp.decay * length);
      const double log_p = ramp.log_density - middle * ramp.decay + std::log(length) + bulge;
      const double loss =
          ramp.top - middle * ramp.span + (bulge - LogMeanExp((ramp.decay - ramp.span) * length));
      const double error = margin::RampCellLoss(scale, bulge);
      cells.push_back({log_p, log_p - loss, std::clamp(loss + error, low, high), low, high});
      from = to;
    }
    high = low;
  }
}

void CutGaussian(double mu, const std::vector<double>& cuts, std::vector<Cell>& cells) {
  // In standard units under P. Under Q the same outcome is mu further out.
  const auto standard = [mu](double loss) { return loss / mu - mu / 2; };
  const auto add = [&](double log_p, double log_q, double low, double high) {
    if (log_p == -kInfinity || log_q == -kInfinity) return;
    const double error = margin::GaussianCellLoss(log_p, log_q);
    cells.push_back({log_p, log_q, std::clamp(log_p - log_q + error, low, high), low, high});
  };
  const double first = standard(cuts.front());
  add(LogNormalTail(-first), LogNormalTail(-first - mu), -kInfinity, cuts.front());
  for (size_t i = 1; i < cuts.size(); ++i) {
    const double from = standard(cuts[i - 1]);
    const double half = (standard(cuts[i]) - from) / 2;
    add(LogNormalMass(from + half, half), LogNormalMass(from + half + mu, half), cuts[i - 1],
        cuts[i]);
  }
  const double last = standard(cuts.back());
  add(LogNormalTail(last), LogNormalTail(last + mu), cuts.back(), kInfinity);
}

}  // namespace

double LogUpperShare(double above, double width) {
  return std::log(std::expm1(-above) / std::expm1(-width));
}
double LogLowerShare(double above, double width) {
  return LogUpperShare(width - above, width) - above;
}

double Term::SampledLoss(double loss, Direction direction) const {
  if (rate == 1) return loss;
  return MixesP(loss, direction) ? MixedLoss(loss, rate) : -MixedLoss(-loss, rate);
}

double Term::UnsampledLoss(double loss, Direction direction) const {
  if (rate == 1) return loss;
  return MixesP(loss, direction) ? UnmixedLoss(loss, rate) : -UnmixedLoss(-loss, rate);
}

double Term::InfiniteMass(Direction direction) const {
  if (rate == 1 || pair.infinite == 0) return pair.infinite;
  if (direction == Direction::kAdd) return 0;
  const double mass = MultiplyUp(pair.infinite, rate);
  return mass < kLeastSureMass ? std::nextafter(mass, kInfinity) : mass;
}

double Term::Top(Direction direction) const {
  const bool unbounded = pair.mu > 0 || (pair.infinite > 0 && direction == Direction::kAdd);
  // NOLINTNEXTLINE(bugprone-narrowing-conversions): misreads an infinite constant.
  if (rate == 1) return pair.mu > 0 ? kInfinity : pair.top;
  // NOLINTNEXTLINE(bugprone-narrowing-conversions): misreads an infinite constant.
  const double top = SampledLoss(unbounded ? kInfinity : pair.top, direction);
  return pair.top == 0 && !unbounded ? 0 : margin::SampledTopAbove(top);
}

Bounds Term::LossRange(double tail, Direction direction) const {
  if (pair.mu == 0) return {-pair.top, pair.top};
  const double mu = pair.mu;
  const auto reach = [mu](double mass) {
    return mu * NormalTailInverse(std::log(std::min(mass, 0.01)));
  };
  const double mean = mu * mu / 2;
  if (rate == 1 || direction == Direction::kAdd) return {mean - reach(tail), mean + reach(tail)};
  return {-mean - reach(tail), std::max(mean + reach(tail / rate), -mean + reach(tail))};
}

std::vector<Cell> Term::Cells(std::vector<double> cuts, Direction direction) const {
  if (rate < 1 && direction == Direction::kSymmetric) cuts.push_back(0);
  std::erase_if(cuts, [](double cut) { return !std::isfinite(cut); });
  if (!std::is_sorted(cuts.begin(), cuts.end())) std::sort(cuts.begin(), cuts.end());
  if (cuts.empty()) cuts.push_back(0);

  std::vector<Cell> cells;
  for (const auto& [loss, log_mass] : pair.atoms) {
    cells.push_back({log_mass, log_mass - loss, loss, loss, loss});
  }
  for (const LossDistribution::Ramp& ramp : pair.ramps) CutRamp(ramp, pair.top, cuts, cells);
  if (pair.mu > 0) CutGaussian(pair.mu, cuts, cells);
  if (rate == 1) return cells;

  if (pair.infinite > 0) {
    const double log_mass = std::log(pair.infinite);
    cells.push_back({log_mass, -kInfinity, kInfinity, kInfinity, kInfinity});
    cells.push_back({-kInfinity, log_mass, -kInfinity, -kInfinity, -kInfinity});
  }
  const double log_in = std::log(rate);
  const double log_out = std::log1p(-rate);
  CompensatedSum variation;
  for (Cell& cell : cells) {
    if (cell.high > 0 && direction == Direction::kSymmetric) {
      variation.Add(std::exp(LogSubtract(cell.log_p, cell.log_q)));
    }
    if (MixesP(cell.high, direction)) {
      cell.log_p = LogAdd(log_in + cell.log_p, log_out + cell.log_q);
    } else {
      cell.log_q = LogAdd(log_in + cell.log_q, log_out + cell.log_p);
    }
    for (double* loss : {&cell.loss, &cell.low, &cell.high}) *loss = SampledLoss(*loss, direction);
  }
  std::erase_if(cells, [](const Cell& cell) { return std::isinf(cell.loss); });
  if (variation.value() > margin::kUnderflowedMass) {
    const double log_mass = log_out + std::log(variation.value());
    cells.push_back({log_mass, log_mass, 0, 0, 0});
  }
  return cells;
}

std::vector<Cell> Term::EvenCells(Bounds range, int cells, Direction direction) const {
  std::vector<double> cuts;
  for (int i = 0; i <= cells && (pair.mu > 0 || !pair.ramps.empty()); ++i) {
    cuts.push_back(range.lower + (range.upper - range.lower) * i / cells);
  }
  return Cells(std::move(cuts), direction);
}

double Term::LossError(double extent) const {
  if (rate == 1) return margin::CellLoss(extent, pair.top);
  return margin::SampledCellLoss(extent, pair.mu * pair.mu + pair.top, rate);
}

double Term::LogMassError(double log_mass) const {
  return margin::CellLogMass(log_mass, pair.mu, rate);
}

}  // namespace optnoise::internal::accounting
