// The accountant's summaries of a curve in one number.
#include <algorithm>
#include <cmath>
#include <map>

#include "optnoise/lib/privacy/accountant.h"
#include "optnoise/lib/privacy/internal/account.h"
#include "optnoise/lib/privacy/internal/cumulant.h"
#include "optnoise/lib/privacy/internal/curve.h"
#include "optnoise/lib/privacy/internal/effort.h"
#include "optnoise/lib/privacy/internal/numerics.h"
#include "optnoise/lib/support/status.h"

namespace optnoise::internal::accounting {
namespace {

bool HasInfiniteLoss(const Composition& all) {
  return std::any_of(all.terms.begin(), all.terms.end(),
                     [](const Term& term) { return term.pair.infinite > 0; });
}

double WithUnderflow(const Composition& all, double divergence) {
  const bool reveals = std::any_of(all.terms.begin(), all.terms.end(), [](const Term& term) {
    return term.pair.top > 0 || term.pair.mu > 0 || term.pair.infinite > 0;
  });
  return reveals ? divergence + margin::kUnderflowedMoments : divergence;
}

// Gaussian terms have Rényi(a) <= a times this, sampled or not, and reach it as a grows.
double GaussianRho(const Composition& all) {
  double rho = 0;
  for (const Term& term : all.terms) {
    const double square = MultiplyUp(term.pair.mu, term.pair.mu);
    rho = AddUp(rho, MultiplyUp(square, static_cast<double>(term.count)) / 2);
  }
  return rho;
}

Composition WithoutGaussians(Composition all) {
  std::erase_if(all.terms, [](const Term& term) { return term.pair.mu > 0; });
  return all;
}

// Bounds K(t) / (t (t + 1)) = Rényi(t + 1) / (t + 1) for t from `least` to `most`, by splitting the
// stretch with the worst bound. K is convex, so a chord bounds it, and K(t) / t rises to `top`.
double GreatestRenyiRatio(const Composition& all, Direction direction, double least, double most) {
  if (all.terms.empty()) return 0;
  const Cumulant cumulant(all.terms, direction, std::isinf(most) ? 0 : most, effort::kRhoCells);
  const double top = all.Top(direction);
  std::map<double, double> known = {{least, least == 0 ? 0 : cumulant.At(least)}};
  double next = std::isinf(most) ? least + 1 : most;
  double reached = 0;
  double bound = kInfinity;
  const size_t rounds = std::clamp<size_t>(2'000'000 / all.terms.size(), 20, 200);
  while (known.size() < rounds && bound > reached * (1 + 1e-5)) {
    const double value = cumulant.At(next);
    if (!known.emplace(next, value).second) break;
    reached = std::max(reached, value / (next * (next + 1)));
    bound = std::isinf(most) ? top / (known.rbegin()->first + 1) : 0;
    next = 8 * known.rbegin()->first;
    for (auto b = known.begin(), a = b++; b != known.end(); a = b++) {
      // (c + s t) / (t (t + 1)), with c <= 0, has one peak.
      const double s = (b->second - a->second) / (b->first - a->first);
      const double c = std::min(a->second - s * a->first, 0.0);
      const double peak = s > 0 ? (std::sqrt(c * c - c * s) - c) / s : 0;
      const double t = std::clamp(peak, a->first, b->first);
      const double ratio =
          (t == 0 ? s : std::max(a->second + s * (t - a->first), 0.0) / t) / (t + 1);
      if (ratio <= bound) continue;
      bound = ratio;
      next = a->first == 0 ? b->first / 16 : std::sqrt(a->first) * std::sqrt(b->first);
    }
  }
  return bound * (1 + margin::kLongSum);
}

// Over all orders from least + 1 up.
double RhoFrom(const Composition& all, double least) {
  const Composition bounded = WithoutGaussians(all);
  double rho = 0;
  for (const Direction direction : all.directions) {
    rho = std::max(rho, GreatestRenyiRatio(bounded, direction, least, kInfinity));
  }
  return AddUp(rho, GaussianRho(all));
}

// Each release's own mu, added in squares. Randomized response is the worst at a given epsilon.
double SummedMu(const Composition& all) {
  double squares = 2 * GaussianRho(all);
  for (const Term& term : all.terms) {
    if (term.pair.mu > 0) continue;
    const double mu =
        std::min(GdpMuOfPureDp(term.Top(Direction::kSymmetric)), term.pair.known_gdp_mu);
    squares = AddUp(squares, static_cast<double>(term.count) * mu * mu * (1 + margin::kLongSum));
  }
  return SqrtUp(WithUnderflow(all, squares));
}

// mu-GDP holds if z(false alarms) - z(power) <= mu for every test, where z inverts the normal tail.
// The polygon shows it for powers down to Phi(-z0). Beyond, let s(p) = sqrt(-2 log p). Rényi(t + 1)
// <= m^2 (t + 1) / 2 at t = s(power) / m gives s(false alarms) - s(power) <= m, and dz / ds is at
// most s / z, which falls as z grows.
double SweptMu(const Composition& all, const Composition& moments, double summed) {
  double best = summed;
  for (const double z0 : {7.0, 34.0}) {
    std::vector<double> deltas;
    for (int z = 3; z < z0; z += 4) deltas.push_back(std::exp(LogNormalTail(z)));
    deltas.push_back(std::exp(LogNormalTail(z0 + 2)));
    const TradeOff curve = CurveOf(all, Neighbours::kAddRemove, deltas);
    const double least_power = std::exp(LogNormalTail(z0));
    std::vector<TradeOff::Corner> corners = curve.Corners();
    std::erase_if(corners, [&](const TradeOff::Corner& c) { return c.power < least_power; });
    corners.push_back({curve.FalseAlarm(least_power), least_power});
    double body = 0;
    for (const auto& [false_alarm, power] : corners) {
      body = std::max(body, NormalTailInverse(std::log(false_alarm)) -
                                NormalTailInverse(std::log(power)) + margin::kProbitDifference);
    }
    const double s0 = std::sqrt(-2 * std::log(least_power));
    const double tail =
        std::sqrt(2 * RhoFrom(moments, s0 / summed)) * s0 / z0 * (1 + margin::kLongSum);
    best = std::min(best, std::max(body, tail));
    if (tail <= body || all.terms.size() > effort::kMostTermsSweptTwice) break;
  }
  return best;
}

// Equal blocks of the releases add in squares.
double MuOfBlocks(Composition all, int64_t blocks, double share_of_work) {
  const double root = SqrtUp(static_cast<double>(blocks));
  for (Term& term : all.terms) {
    if (term.pair.mu > 0 && term.rate == 1) term.pair.mu = DivideUp(term.pair.mu, root);
    term.count = (term.count + blocks - 1) / blocks;
  }
  all.work *= share_of_work;
  return MultiplyUp(root, SweptMu(all, all, SummedMu(all)));
}

double RenyiOf(const Composition& all, double order) {
  if (order >= 1 && HasInfiniteLoss(all)) return kInfinity;
  if (all.GaussianMu() > 0) return WithUnderflow(all, MultiplyUp(GaussianRho(all), order));
  const double tilt = std::max(order, 1e-6) - 1;  // A higher order bounds a lower one.
  double worst = 0;
  for (const Direction direction : all.directions) {
    double value = HasInfiniteLoss(all) ? kInfinity : all.Top(direction);
    if (order < 1e15 && !all.terms.empty()) {
      const Cumulant cumulant(all.terms, direction, std::max(tilt, 0.0), effort::kMomentCells);
      value = std::min(value,
                       WithUnderflow(all, tilt == 0 ? cumulant.Mean() : cumulant.At(tilt) / tilt));
    }
    worst = std::max(worst, value);
  }
  return worst;
}

double ZcdpRhoOf(const Composition& all) {
  return HasInfiniteLoss(all) ? kInfinity : WithUnderflow(all, RhoFrom(all, 0));
}

double TruncatedCdpRhoOf(const Composition& all, double omega) {
  const double untruncated = ZcdpRhoOf(all);
  if (std::isinf(untruncated) || omega > 1e15) return untruncated;
  double rho = 0;
  for (const Direction direction : all.directions) {
    rho = std::max(rho, GreatestRenyiRatio(all, direction, 0, omega - 1));
  }
  return std::min(WithUnderflow(all, rho), untruncated);
}

double GdpMuOf(const Composition& all) {
  if (HasInfiniteLoss(all)) return kInfinity;
  double mu = SummedMu(all);
  if (mu < 1e-11 || WithoutGaussians(all).terms.empty()) return mu;
  // Past a mu of about 8, round-off starts to hide how far the curve is from perfect detection, and
  // blocks of that size may do better than the whole.
  const auto blocks = [&mu] {
    return static_cast<int64_t>(std::min(std::ceil(mu * mu / 64), 1e15));
  };
  if (blocks() == 1) return std::min(mu, MuOfBlocks(all, 1, 0.25));
  if (all.terms.size() > effort::kMostTermsSweptTwice)
    return std::min(mu, MuOfBlocks(all, blocks(), 0.25));
  mu = std::min(mu, MuOfBlocks(all, 1, 0.125));
  return blocks() == 1 ? mu : std::min(mu, MuOfBlocks(all, blocks(), 0.125));
}

absl::StatusOr<CentralLimitEstimate> CentralLimitOf(const Composition& all) {
  if (HasInfiniteLoss(all)) {
    return Invalid("the central limit theorem does not cover events with a delta above 0, or zcdp");
  }
  constexpr auto kDirection = Direction::kSymmetric;
  const auto cells_each =
      static_cast<int>(std::clamp<size_t>(1'000'000 / (all.terms.size() + 1), 8, 8192));
  double mean = 0;
  double variance = 0;
  double third = 0;
  for (const Term& term : all.terms) {
    const std::vector<Cell> cells =
        term.EvenCells(term.LossRange(1e-30, kDirection), cells_each, kDirection);
    const auto count = static_cast<double>(term.count);
    double own_mean = 0;
    for (const Cell& cell : cells) own_mean += std::exp(cell.log_p) * cell.loss;
    mean += count * own_mean;
    for (const Cell& cell : cells) {
      const double distance = std::abs(cell.loss - own_mean);
      variance += count * std::exp(cell.log_p) * distance * distance;
      third += count * std::exp(cell.log_p) * distance * distance * distance;
    }
  }
  if (variance == 0) return mean == 0 ? CentralLimitEstimate() : CentralLimitEstimate{kInfinity, 1};
  return CentralLimitEstimate{2 * mean / std::sqrt(variance),
                              0.56 * third / (variance * std::sqrt(variance))};
}

}  // namespace
}  // namespace optnoise::internal::accounting

namespace optnoise {

namespace accounting = internal::accounting;

double Accountant::Kl() const { return *Renyi(1); }

absl::StatusOr<double> Accountant::Renyi(double order) const {
  const internal::DefaultFloatingPoint environment;
  if (!(order > 0)) return Invalid("the Rényi order must be above 0, not ", order);
  const double own = accounting::RenyiOf(account_->pairs, order);
  return account_->moments
             ? std::min(own, accounting::RenyiOf(*account_->moments, std::max(order, 1.0)))
             : own;
}

double Accountant::ZcdpRho() const {
  const internal::DefaultFloatingPoint environment;
  const double own = accounting::ZcdpRhoOf(account_->pairs);
  return account_->moments ? std::min(own, accounting::ZcdpRhoOf(*account_->moments)) : own;
}

absl::StatusOr<double> Accountant::TruncatedCdpRho(double omega) const {
  const internal::DefaultFloatingPoint environment;
  if (!(omega > 1)) return Invalid("omega must be above 1, not ", omega);
  const double own = accounting::TruncatedCdpRhoOf(account_->pairs, omega);
  return account_->moments ? std::min(own, accounting::TruncatedCdpRhoOf(*account_->moments, omega))
                           : own;
}

double Accountant::GdpMu() const {
  const internal::DefaultFloatingPoint environment;
  const auto& [pairs, moments, examples] = *account_;
  // The polygon of zCDP ends in a delta, and its moments cover what lies beyond.
  if (moments && accounting::HasInfiniteLoss(pairs) && !accounting::HasInfiniteLoss(*moments)) {
    return accounting::SweptMu(pairs, *moments, internal::kInfinity);
  }
  return accounting::GdpMuOf(pairs);
}

// A symmetric pair with the infinite mass delta is (0, delta)-DP composed with its finite part.
GdpWithDelta Accountant::SummedGdp() const {
  const internal::DefaultFloatingPoint environment;
  const accounting::Composition& pairs = account_->pairs;
  return {accounting::SummedMu(pairs), pairs.InfiniteMass(accounting::Direction::kSymmetric).upper};
}

absl::StatusOr<CentralLimitEstimate> Accountant::EstimateCentralLimit() const {
  const internal::DefaultFloatingPoint environment;
  return accounting::CentralLimitOf(account_->pairs);
}

}  // namespace optnoise
