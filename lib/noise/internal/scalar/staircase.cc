#include "optnoise/lib/noise/internal/scalar/staircase.h"

#include <algorithm>

#include "optnoise/lib/noise/internal/quadrature.h"
#include "optnoise/lib/noise/internal/staircase/timing.h"
#include "optnoise/lib/sampling/internal/simd/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "optnoise/lib/noise/internal/scalar/staircase.cc"
#include <hwy/foreach_target.h>

#include "optnoise/lib/noise/internal/parts-inl.h"
#include "optnoise/lib/noise/internal/staircase/band-inl.h"

HWY_BEFORE_NAMESPACE();
namespace optnoise::internal::HWY_NAMESPACE {
namespace {

// These constants follow the ladder's.
enum : size_t { kStep, kMass, kGamma, kCutSteps };

// With Z = gamma + 1 / (e^epsilon - 1), the tail at x steps in band k is
// e^(-epsilon k) (1 - (x - k) / Z), and band k starts where that is e^(-epsilon k) top, for
// top = 1 + (1 - gamma) / Z. This is its inverse. One uniform gives both the band and the place in
// it.
template <class Draw>
void Staircase(Draw& draw) {
  const size_t own = Ladder::Size(Rungs(draw));
  const auto band = FindBand(draw, TailUniform(draw));
  const auto within = (1 - band.scaled_tail) * draw.Constant(own + kMass);
  draw.SetOutput(0, draw.Signed(0, band.index * draw.Constant(own + kStep) + within));
}
OPTNOISE_FILTER(Staircase)

// The same noise, with a uniform of its own for the place in what the cut leaves of the band.
template <class Draw>
void FineStaircase(Draw& draw) {
  const size_t own = Ladder::Size(Rungs(draw));
  const auto band = FindBand(draw, TailUniform(draw)).index;
  const auto gamma = draw.Constant(own + kGamma);
  const auto start = IfBelow(band, 0.5, 0, band - 1 + gamma);
  auto width = IfBelow(band, 0.5, gamma, 1);
  if (draw.Count(TailCut::kIsCut) != 0) {
    const auto left = draw.Constant(own + kCutSteps) - start;
    width = IfBelow(left, 2, Min(width, left), width);  // A far cut adds nothing to the radius.
  }
  draw.SetOutput(0, draw.Signed(0, (start + draw.Uniform(1) * width) * draw.Constant(own + kStep)));
}
OPTNOISE_FILTER(FineStaircase)

// Where a band holds one whole number, its index is the noise. This rounds to that index.
template <class Draw>
void Geometric(Draw& draw) {
  draw.SetOutput(0, draw.Signed(0, BandsWithin(draw, TailUniform(draw)) - 0.5));
}
OPTNOISE_FILTER(Geometric)

}  // namespace
}  // namespace optnoise::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace optnoise::internal {

OPTNOISE_EXPORT_FORMULA(Staircase);
OPTNOISE_EXPORT_FORMULA(FineStaircase);
OPTNOISE_EXPORT_FORMULA(Geometric);

namespace {

// The steps beyond which lies `tail`. They are convex in it, so they are the greatest of the
// bands' lines, and a cut on an edge needs no decision.
Interval StepsWithTail(const Interval& tail, const Interval& epsilon, const Interval& mass,
                       const Interval& top) {
  const Interval bands = Floor(Log(top / tail) / epsilon);
  const auto line = [&](double k) { return k + (1 - tail * Exp(epsilon * k)) * mass; };
  return -Min(-line(bands.Lower()), -line(bands.Upper()));
}

}  // namespace

Transform StaircaseNoise::InCellsWithin(Grid grid, TailCut cut) const {
  // Where a cut keeps very little, a scaled tail has few digits left for the place.
  const bool fine = !OneUniformServes() || cut.delta > 1000 * cut.epsilon;
  const auto constants = [noise = *this, grid, cut, fine](Interval::Precision precision) {
    precision += Ladder::kExtraPrecision;
    const Interval gamma = noise.discrete_ ? Interval(noise.inner_edge_, precision) / noise.step_
                                           : Interval(noise.gamma_, precision);
    const Interval epsilon(noise.epsilon_, precision);
    const Interval rise = Expm1(epsilon);
    const Interval mass = gamma + 1 / rise;
    const Interval top = 1 + (1 - gamma) / mass;
    const Interval step = Ldexp(Interval(noise.step_, precision), -grid.exponent);
    std::vector<Interval> all = Ladder::Constants(cut, noise.epsilon_, rise, top);
    all.push_back(step);
    all.push_back(mass * step);
    all.push_back(gamma);
    if (fine && cut.delta > 0) {
      all.push_back(StepsWithTail(all[TailCut::kDropped], epsilon, mass, top));
    }
    return all;
  };
  if (discrete_ && step_ == 1 && grid.exponent == 0)
    return {.formula = kGeometric, .constants = constants};
  if (fine) return {.formula = kFineStaircase, .uniforms = 2, .constants = constants};
  return {.formula = kStaircase, .constants = constants};
}

StaircaseNoise::StaircaseNoise(double epsilon, double step, double gamma)
    : epsilon_(epsilon), step_(step), gamma_(gamma), outer_(1 / std::expm1(epsilon)) {}

StaircaseNoise StaircaseNoise::Discrete(double epsilon, double step, double width) {
  StaircaseNoise noise(epsilon, step, (width - 0.5) / step);
  noise.discrete_ = true;
  noise.inner_edge_ = width - 0.5;
  return noise;
}

double StaircaseNoise::GammaForAccounting() const {
  if (!discrete_) return gamma_;
  return std::clamp(0.5, DivideDown(inner_edge_, step_), DivideUp(inner_edge_, step_));
}

// Adding 1 - gamma to the steps would lose a tiny gamma.
double StaircaseNoise::Band(double steps) const {
  const double whole = std::floor(steps);
  return steps - whole < gamma_ ? whole : whole + 1;
}

double StaircaseNoise::Density(double size) const {
  return std::exp(-epsilon_ * Band(size / step_)) / (2 * (gamma_ + outer_)) / step_;
}

double StaircaseNoise::Tail(double size) const {
  const double steps = size / step_;
  if (std::isinf(steps)) return 0;
  const double band = Band(steps);
  return std::exp(-epsilon_ * band) * ((gamma_ - (steps - band) + outer_) / (gamma_ + outer_));
}

double StaircaseNoise::SizeWithTail(double tail) const {
  if (tail <= 0) return kInfinity;
  const double mass = gamma_ + outer_;
  const double band = std::floor((std::log1p((1 - gamma_) / mass) - std::log(tail)) / epsilon_);
  const double within = mass * -std::expm1(std::log(tail) + epsilon_ * band);
  return step_ * std::max(0.0, band + std::clamp(within, gamma_ - 1, gamma_));
}

double StaircaseNoise::Mean(const Cost& cost, double from, double to) const {
  constexpr int kMostBands = 256;
  constexpr double kUnderflow = 690;  // e^-690 is about 1e-300.
  const double mass = gamma_ + outer_;
  double band = Band(from / step_);
  double sum = 0;
  double term = 0;
  for (int count = 0; count < kMostBands; ++count) {
    if (from >= to) return sum;
    const double end = std::min(to, (band + gamma_) * step_);
    const double chance = std::exp(-epsilon_ * band) * ((end - from) / step_ / mass);
    term = chance > 0 ? chance * cost.MeanOver(from, end) : 0;
    sum += term;
    from = std::max(from, end);
    ++band;
    if (count > 1 && (epsilon_ * band > kUnderflow || std::abs(term) < 1e-16 * std::abs(sum)))
      break;
  }
  // The other bands as one exponential tail with their mass and their mean. The mean's offset is
  // 1/2 + outer - 1/epsilon, which tends to epsilon / 12.
  const double scale = step_ / epsilon_;
  const double offset = epsilon_ < 1e-3 ? epsilon_ / 12 : 0.5 + outer_ - 1 / epsilon_;
  const double start = from + offset * step_;
  const double far = kUnderflow * scale;
  const bool open_ended = to > far;
  if (open_ended && start > far / 2 && !Settled(term, sum)) return kInfinity;
  const double beyond = Tail(from);
  const auto density = [&](double size) {
    return beyond * std::exp((start - size) / scale) / scale;
  };
  return sum + IntegrateCost(cost, density, start, std::min(to, far), scale,
                             open_ended && start <= far / 2, sum);
}

// The noise is uniform on (G + gamma) steps, for a geometric G weighted by G + gamma.
double StaircaseNoise::Moment(double power) const {
  const double mass = gamma_ + outer_;
  const double spread = outer_ * (1 + outer_);  // The variance of G.
  if (power == 1) return step_ * (mass + spread / mass) / 2;
  if (power != 2) return Noise::Moment(power);
  return step_ * (mass * mass / 3 + spread + spread * (1 + 2 * outer_) / (3 * mass)) * step_;
}

std::optional<double> StaircaseNoise::RarestOuterStep() const {
  const double mass = gamma_ + outer_;
  const double band = std::floor(-std::log(mass * timing::kRareStep) / epsilon_);
  if (band < 1) return std::nullopt;
  return std::exp(-epsilon_ * band) / mass;
}

double StaircaseNoise::SizeForOneUniform() const {
  const std::optional<double> chance = RarestOuterStep();
  return chance ? step_ / timing::CellsForOneUniform(*chance) / timing::kLeastCell : 0;
}

bool StaircaseNoise::OneUniformServes() const {
  const double typical = TypicalSize();
  const double whole_cell = discrete_ ? Grid::ForIntegers(typical).spacing() : 0;
  return std::max(typical, whole_cell / timing::kLeastCell) >= SizeForOneUniform();
}

double StaircaseNoise::TypicalSize() const {
  // A lowest band that is narrow but likely must still span many cells.
  const bool likely = epsilon_ > 1 && gamma_ > 0x1p-10 * outer_;
  const double mean = Moment(1);
  const double typical = likely ? std::min(mean, 256 * gamma_ * step_) : mean;
  if (!RarestOuterStep()) return typical;
  // To spare the second uniform, a cell may grow to 2^-14 of the noise and of that band.
  const double for_one = SizeForOneUniform();
  if (!discrete_ && for_one <= 64 * (likely ? std::min(mean, gamma_ * step_) : mean)) {
    return std::max(typical, for_one);
  }
  return std::max(typical, step_ / timing::kMostCellsInAStep / timing::kLeastCell);
}

}  // namespace optnoise::internal
#endif
