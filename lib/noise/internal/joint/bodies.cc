// The bodies whose uniform points have a closed form.
#include <cmath>
#include <numbers>

#include "optnoise/lib/noise/internal/joint/body.h"
#include "optnoise/lib/noise/internal/quiet_math.h"
#include "optnoise/lib/sampling/internal/simd/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "optnoise/lib/noise/internal/joint/bodies.cc"
#include <hwy/foreach_target.h>

#include "optnoise/lib/noise/internal/joint/radius-inl.h"

HWY_BEFORE_NAMESPACE();
namespace optnoise::internal::HWY_NAMESPACE {
namespace {

template <class Draw>
void InCube(Draw& draw) {
  const auto radius = Radius(draw);
  for (size_t i = 0; i < draw.outputs(); ++i) {
    draw.SetOutput(i, draw.Signed(i, draw.Uniform(i) * radius));
  }
}
OPTNOISE_FILTER(InCube)

template <class Draw>
HWY_INLINE typename Draw::Number SetExponential(Draw& draw, size_t i) {
  auto exponential = -Log(draw.Uniform(i));
  if (i < draw.outputs()) draw.SetOutput(i, draw.Signed(i, exponential));
  return exponential;
}

// Signed exponentials over the sum of them and one more are uniform in the L1 ball.
template <class Draw>
void InL1Ball(Draw& draw) {
  const auto total = Sum<SetExponential<Draw>>(draw, draw.outputs() + 1);
  ScaleOutputs(draw, Radius(draw) / total);
}
OPTNOISE_FILTER(InL1Ball)

// Sets up to two Gaussian outputs, and returns the sum of their squares.
template <class Draw>
HWY_INLINE typename Draw::Number SetGaussians(Draw& draw, size_t pair) {
  const size_t uniform = 1 + 2 * pair;
  const size_t count = std::min<size_t>(2, draw.outputs() - 2 * pair);
  auto squares = -Log(draw.Uniform(uniform));
  SetCirclePoint(draw, uniform, Sqrt(squares), OwnConstant(draw, 0), 2 * pair, count);
  if (count == 2) return squares;
  return draw.Output(2 * pair) * draw.Output(2 * pair);
}

// Gaussians over the norm of them and two more are uniform in the L2 ball. The two extra squares
// add up to an exponential.
template <class Draw>
void InL2Ball(Draw& draw) {
  const auto squares =
      Sum<SetGaussians<Draw>>(draw, (draw.outputs() + 1) / 2) - Log(draw.Uniform(0));
  ScaleOutputs(draw, Radius(draw) / Sqrt(squares));
}
OPTNOISE_FILTER(InL2Ball)

// Uniform i, unless `lowest` is i.
template <class Draw>
HWY_INLINE typename Draw::Number Height(Draw& draw, const typename Draw::Number& lowest, size_t i) {
  const auto distance = lowest - static_cast<double>(i);
  return IfBelow(distance * distance, 0.5, 0, draw.Uniform(i));
}

// A point is y[i] - y[d] for d + 1 heights in [0, 1], the least of which is 0. Each choice of the
// lowest gives a piece of volume 1, in which the other heights are uniform.
template <class Draw>
void InOneSidedCube(Draw& draw) {
  const size_t count = draw.outputs();
  const auto lowest = Floor(draw.Uniform(count + 1) * static_cast<double>(count + 1));
  const auto origin = Height(draw, lowest, count);
  const auto radius = Radius(draw);
  for (size_t i = 0; i < count; ++i) draw.SetOutput(i, (Height(draw, lowest, i) - origin) * radius);
}
OPTNOISE_PLAIN_FILTER(InOneSidedCube)

}  // namespace
}  // namespace optnoise::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace optnoise::internal {

OPTNOISE_EXPORT_FORMULA(InCube);
OPTNOISE_EXPORT_FORMULA(InL1Ball);
OPTNOISE_EXPORT_FORMULA(InL2Ball);
OPTNOISE_EXPORT_FORMULA(InOneSidedCube);

namespace {

class Cube final : public Body {
 public:
  using Body::Body;
  double Density(double) const override { return 1; }
  double Tail(double size) const override { return 1 - size; }
  double Moment(double power) const override { return 1 / (power + 1); }
  double Mean(const Cost& cost, double from, double to, double radius) const override {
    return cost.MeanOver(from, to) * (to - from) / radius;
  }
  Transform InCells(const RadiusLaw& radius, Grid grid) const override {
    return radius.With(kInCube, dimension(), dimension(), grid);
  }
};

class L1Ball final : public Body {
 public:
  using Body::Body;
  double Density(double size) const override { return d_ * std::exp((d_ - 1) * std::log1p(-size)); }
  double Tail(double size) const override { return std::exp(d_ * std::log1p(-size)); }
  double Moment(double power) const override {
    return std::exp(LogGamma(power + 1) + LogGamma(d_ + 1) - LogGamma(d_ + power + 1));
  }
  Transform InCells(const RadiusLaw& radius, Grid grid) const override {
    return radius.With(kInL1Ball, dimension(), dimension() + 1, grid);
  }

 private:
  double d_ = static_cast<double>(dimension());
};

class L2Ball final : public Body {
 public:
  using Body::Body;
  double Density(double size) const override {
    return peak_ * std::exp((d_ - 1) * std::log1p(-size * size) / 2);
  }
  double Tail(double size) const override { return BetaTail(0.5, (d_ + 1) / 2, size * size); }
  double Moment(double power) const override {
    return std::numbers::inv_sqrtpi * std::exp(LogGamma((power + 1) / 2) + LogGamma(d_ / 2 + 1) -
                                               LogGamma((d_ + power) / 2 + 1));
  }
  Transform InCells(const RadiusLaw& radius, Grid grid) const override {
    return radius.With(
        kInL2Ball, dimension(), 1 + dimension() + dimension() % 2, grid,
        [](Interval::Precision precision) { return std::vector{Interval::Pi(precision) / 2}; });
  }

 private:
  double d_ = static_cast<double>(dimension());
  double peak_ =
      2 * std::numbers::inv_sqrtpi * std::exp(LogGamma(d_ / 2 + 1) - LogGamma((d_ + 1) / 2));
};

// A coordinate is the difference of two uniforms, unless one of its two heights is the lowest.
class OneSidedCube final : public Body {
 public:
  using Body::Body;
  double Density(double size) const override { return flat_ + (1 - flat_) * 2 * (1 - size); }
  double Tail(double size) const override {
    return (flat_ + (1 - flat_) * (1 - size)) * (1 - size);
  }
  double Moment(double power) const override {
    return (flat_ + (1 - flat_) * 2 / (power + 2)) / (power + 1);
  }
  // The difference of two coordinates is like each of them.
  double Correlation() const override { return 0.5; }
  Transform InCells(const RadiusLaw& radius, Grid grid) const override {
    return radius.With(kInOneSidedCube, dimension(), dimension() + 2, grid);
  }

 private:
  double flat_ = 2 / static_cast<double>(dimension() + 1);
};

}  // namespace

std::shared_ptr<const Body> MakeCube(int64_t dimension) {
  return std::make_shared<Cube>(dimension);
}
std::shared_ptr<const Body> MakeL1Ball(int64_t dimension) {
  return std::make_shared<L1Ball>(dimension);
}
std::shared_ptr<const Body> MakeL2Ball(int64_t dimension) {
  return std::make_shared<L2Ball>(dimension);
}
std::shared_ptr<const Body> MakeOneSidedCube(int64_t dimension) {
  return std::make_shared<OneSidedCube>(dimension);
}

}  // namespace optnoise::internal
#endif
