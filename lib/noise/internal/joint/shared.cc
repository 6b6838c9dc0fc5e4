#include "optnoise/lib/noise/internal/joint/shared.h"

#include <algorithm>
#include <cmath>

#include "optnoise/lib/sampling/internal/simd/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "optnoise/lib/noise/internal/joint/shared.cc"
#include <hwy/foreach_target.h>

#include "optnoise/lib/noise/internal/joint/radius-inl.h"

HWY_BEFORE_NAMESPACE();
namespace optnoise::internal::HWY_NAMESPACE {
namespace {

enum : size_t { kTwiceOwnVariance, kTwiceSharedVariance, kHalfPi };

template <class Draw>
HWY_INLINE void SetGaussians(Draw& draw, size_t uniform, size_t twice_variance, size_t output,
                             size_t count) {
  const auto radius = Sqrt(-Log(draw.Uniform(uniform)) * draw.Constant(twice_variance));
  SetCirclePoint(draw, uniform, radius, draw.Constant(kHalfPi), output, count);
}

template <class Draw>
void SharedGaussian(Draw& draw) {
  SetGaussians(draw, 0, kTwiceSharedVariance, 0, 1);
  const typename Draw::Number shared = draw.Output(0);
  for (size_t i = 0; i < draw.outputs(); i += 2) {
    SetGaussians(draw, 2 + i, kTwiceOwnVariance, i, std::min<size_t>(2, draw.outputs() - i));
  }
  for (size_t i = 0; i < draw.outputs(); ++i) draw.SetOutput(i, draw.Output(i) + shared);
}
OPTNOISE_PLAIN_FILTER(SharedGaussian)

enum : size_t { kIsGeometric, kShift, kPerSharedEpsilon };

// For k >= 1, the geometric's size reaches k with a chance of exp(shift - epsilon k).
template <class Draw>
void SharedCube(Draw& draw) {
  const size_t count = draw.outputs();
  auto size =
      (OwnConstant(draw, kShift) - Log(draw.Uniform(count))) * OwnConstant(draw, kPerSharedEpsilon);
  if (draw.Count(draw.Count(RadiusLaw::kFirstOwn) + kIsGeometric) != 0) size = Floor(size);
  const auto shared = draw.Signed(count, size * draw.Constant(RadiusLaw::kUnit));
  const auto radius = Radius(draw);
  for (size_t i = 0; i < count; ++i) {
    draw.SetOutput(i, draw.Signed(i, draw.Uniform(i) * radius) + shared);
  }
}
OPTNOISE_PLAIN_FILTER(SharedCube)

}  // namespace
}  // namespace optnoise::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace optnoise::internal {

OPTNOISE_EXPORT_FORMULA(SharedGaussian);
OPTNOISE_EXPORT_FORMULA(SharedCube);

namespace {

// Below this the two variances differ by under 1e-11, and the filter would often doubt a floor.
constexpr double kLeastGeometricEpsilon = 1e-5;

double GeometricVariance(double epsilon) { return 0.5 / std::pow(std::sinh(epsilon / 2), 2); }

}  // namespace

SharedGaussianNoise::SharedGaussianNoise(double own_sigma, double shared_sigma, int64_t dimension)
    : own_sigma_(own_sigma),
      shared_sigma_(shared_sigma),
      dimension_(dimension),
      total_(std::hypot(own_sigma, shared_sigma)) {}

Transform SharedGaussianNoise::InCells(Grid grid) const {
  const auto constants = [noise = *this, grid](Interval::Precision precision) {
    const auto twice_variance = [&](double sigma) {
      const Interval cells = Ldexp(Interval(sigma, precision), -grid.exponent);
      return 2 * cells * cells;
    };
    return std::vector{twice_variance(noise.own_sigma_), twice_variance(noise.shared_sigma_),
                       Interval::Pi(precision) / 2};
  };
  const auto count = static_cast<size_t>(dimension_);
  return {kSharedGaussian, 2 + count + count % 2, count, constants};
}

SharedCubeNoise::SharedCubeNoise(const RadiusLaw& own, double shared_epsilon, int64_t dimension)
    : own_(MakeCube(dimension), own), shared_epsilon_(shared_epsilon) {}

Transform SharedCubeNoise::InCells(Grid grid) const {
  const auto constants = [given = shared_epsilon_](Interval::Precision precision) {
    const Interval epsilon(given, precision);
    if (given < kLeastGeometricEpsilon) return std::vector<Interval>{0, 0, 1 / epsilon};
    return std::vector<Interval>{1, Log(2 / (1 + Exp(-epsilon))), 1 / epsilon};
  };
  return own_.law().With(kSharedCube, own_.dimension(), own_.dimension() + 1, grid, constants);
}

double SharedCubeNoise::SharedVariance() const {
  return GeometricVariance(shared_epsilon_) * own_.law().unit * own_.law().unit;
}

// A slowly falling geometric has too many terms. A coarser one with its variance stands in, whose
// spacing is still small beside the own noise and whose far tail is slightly heavier.
double SharedCubeNoise::OverShared(double size, absl::FunctionRef<double(double)> function) const {
  const double rate = std::max(shared_epsilon_, 0.2);
  const double spacing = own_.law().unit * std::sinh(rate / 2) / std::sinh(shared_epsilon_ / 2);
  const int terms = 2 + static_cast<int>(36 / rate);
  double sum = function(size);
  for (int k = 1; k <= terms; ++k) {
    sum += std::exp(-rate * k) * (function(size - k * spacing) + function(size + k * spacing));
  }
  return sum * std::tanh(rate / 2);
}

double SharedCubeNoise::Density(double size) const {
  return OverShared(size, [this](double own) { return own_.Density(std::abs(own)); });
}

double SharedCubeNoise::Tail(double size) const {
  const auto twice_above = [this](double own) {
    return own >= 0 ? own_.Tail(own) : 2 - own_.Tail(-own);
  };
  return std::min(1.0, OverShared(size, twice_above));
}

double SharedCubeNoise::Moment(double power) const {
  return power == 2 ? own_.Moment(2) + SharedVariance() : Noise::Moment(power);
}

// Without steps the density is smooth, and the corrections hold much sooner.
double SharedCubeNoise::WideSize() const { return own_.law().gamma ? Noise::WideSize() : 6; }

}  // namespace optnoise::internal
#endif
