// Draws the joint staircase: a radius, times a uniform point of the unit body.
#include "optnoise/lib/noise/internal/joint/eulerian.h"
#include "optnoise/lib/noise/internal/joint/joint_staircase.h"
#include "optnoise/lib/sampling/internal/simd/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "optnoise/lib/noise/internal/joint/joint_staircase_transform.cc"
#include <hwy/foreach_target.h>

#include "optnoise/lib/noise/internal/parts-inl.h"

HWY_BEFORE_NAMESPACE();
namespace optnoise::internal::HWY_NAMESPACE {
namespace {

// The tails of J follow these constants if there are steps. Uniform 0 gives J, the next
// dimension + 1 give the geometric variables, and the rest give the point.
enum : size_t { kRadius, kPerEpsilon, kGamma, kHalfPi, kFirstTail };

// Adds term(draw, i) for i < count in runs, so that rounding grows with the root of the count.
template <auto kTerm, class Draw>
HWY_INLINE typename Draw::Number Sum(Draw& draw, size_t count) {
  const size_t run = count > 4096 ? 256 : 32;
  typename Draw::Number total = 0;
  for (size_t first = 0; first < count; first += run) {
    auto part = kTerm(draw, first);
    for (size_t i = first + 1; i < std::min(count, first + run); ++i) part = part + kTerm(draw, i);
    total = first == 0 ? part : total + part;
  }
  return total;
}

template <class Draw>
HWY_INLINE typename Draw::Number RadiusTerm(Draw& draw, size_t i) {
  auto exponential = -Log(draw.Uniform(1 + i)) * draw.Constant(kPerEpsilon);
  if (draw.constants() == kFirstTail) return exponential;
  if (i == draw.outputs()) return Floor(exponential) + draw.Constant(kGamma);
  return Floor(exponential) + IfBelow(draw.Uniform(0), draw.Constant(kFirstTail + i), 1, 0);
}

template <class Draw>
HWY_INLINE typename Draw::Number Radius(Draw& draw) {
  return Sum<RadiusTerm<Draw>>(draw, draw.outputs() + 1) * draw.Constant(kRadius);
}

template <class Draw>
HWY_INLINE size_t PointUniform(Draw& draw, size_t i) {
  return draw.outputs() + 2 + i;
}

template <class Draw>
HWY_INLINE void ScaleOutputs(Draw& draw, const typename Draw::Number& factor) {
  for (size_t i = 0; i < draw.outputs(); ++i) draw.SetOutput(i, draw.Output(i) * factor);
}

template <class Draw>
void Cube(Draw& draw) {
  const auto radius = Radius(draw);
  for (size_t i = 0; i < draw.outputs(); ++i) {
    const size_t uniform = PointUniform(draw, i);
    draw.SetOutput(i, draw.Signed(uniform, draw.Uniform(uniform) * radius));
  }
}
OPTNOISE_FILTER(Cube)

template <class Draw>
HWY_INLINE typename Draw::Number SetExponential(Draw& draw, size_t i) {
  const size_t uniform = PointUniform(draw, i);
  auto exponential = -Log(draw.Uniform(uniform));
  if (i < draw.outputs()) draw.SetOutput(i, draw.Signed(uniform, exponential));
  return exponential;
}

// Signed exponentials over the sum of them and one more are uniform in the L1 ball.
template <class Draw>
void L1Ball(Draw& draw) {
  const auto total = Sum<SetExponential<Draw>>(draw, draw.outputs() + 1);
  ScaleOutputs(draw, Radius(draw) / total);
}
OPTNOISE_FILTER(L1Ball)

// Sets up to two Gaussian outputs, and returns the sum of their squares.
template <class Draw>
HWY_INLINE typename Draw::Number SetGaussians(Draw& draw, size_t pair) {
  const size_t uniform = PointUniform(draw, 1 + 2 * pair);
  const size_t count = std::min<size_t>(2, draw.outputs() - 2 * pair);
  auto squares = -Log(draw.Uniform(uniform));
  SetCirclePoint(draw, uniform, Sqrt(squares), draw.Constant(kHalfPi), 2 * pair, count);
  if (count == 2) return squares;
  return draw.Output(2 * pair) * draw.Output(2 * pair);
}

// Gaussians over the norm of them and two more are uniform in the L2 ball. The two extra squares
// add up to an exponential.
template <class Draw>
void L2Ball(Draw& draw) {
  const auto squares = Sum<SetGaussians<Draw>>(draw, (draw.outputs() + 1) / 2) -
                       Log(draw.Uniform(PointUniform(draw, 0)));
  ScaleOutputs(draw, Radius(draw) / Sqrt(squares));
}
OPTNOISE_FILTER(L2Ball)

}  // namespace
}  // namespace optnoise::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace optnoise::internal {

OPTNOISE_EXPORT_FORMULA(Cube);
OPTNOISE_EXPORT_FORMULA(L1Ball);
OPTNOISE_EXPORT_FORMULA(L2Ball);

Transform JointStaircaseNoise::InCells(Grid grid) const {
  const auto constants = [shape = shape_, grid](Interval::Precision precision) {
    std::vector all = {Ldexp(Interval(shape.radius, precision), -grid.exponent),
                       1 / Interval(shape.epsilon, precision),
                       Interval(shape.gamma.value_or(0), precision), Interval::Pi(precision) / 2};
    if (!shape.gamma) return all;
    all.reserve(all.size() + shape.dimension);
    for (Interval& tail : EulerianTails(shape.dimension, *shape.gamma, shape.epsilon, precision)) {
      all.push_back(std::move(tail));
    }
    return all;
  };
  const auto outputs = static_cast<size_t>(shape_.dimension);
  const size_t for_radius = outputs + 2;
  if (shape_.body == Body::kCube) return {kCube, for_radius + outputs, outputs, constants};
  if (shape_.body == Body::kL1Ball) return {kL1Ball, for_radius + outputs + 1, outputs, constants};
  return {kL2Ball, for_radius + 1 + outputs + outputs % 2, outputs, constants};
}

}  // namespace optnoise::internal
#endif
