#include "optnoise/lib/noise/internal/scalar/selection_threshold.h"

#include <algorithm>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/sampling/internal/simd/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "optnoise/lib/noise/internal/scalar/selection_threshold.cc"
#include <hwy/foreach_target.h>

#include "optnoise/lib/sampling/internal/simd/formula-inl.h"

HWY_BEFORE_NAMESPACE();
namespace optnoise::internal::HWY_NAMESPACE {
namespace {

enum : size_t { kPerEpsilon, kOffset, kChanceAtTurn, kRisingStart, kFallingStart };

// The threshold is the inverse of p at U. The sampler adds a half before it takes the floor.
template <class Draw>
void MinusThreshold(Draw& draw) {
  const auto uniform = draw.Uniform(0);
  const auto turn = draw.Constant(kChanceAtTurn);
  const auto steps = Log(IfBelow(uniform, turn, uniform, 1 - uniform) + draw.Constant(kOffset)) *
                     draw.Constant(kPerEpsilon);
  const auto threshold = IfBelow(uniform, turn, steps - draw.Constant(kRisingStart),
                                 draw.Constant(kFallingStart) - steps);
  draw.SetOutput(0, -threshold - 0.5);
}
OPTNOISE_FILTER(MinusThreshold)

}  // namespace
}  // namespace optnoise::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace optnoise::internal {

OPTNOISE_EXPORT_FORMULA(MinusThreshold);

// p(n) + c = e^(epsilon (n + rising_start)) up to the turn, and from there on
// 1 - p(n) + c = e^(epsilon (falling_start - n)).
struct SelectionThreshold::Curve {
  // Enough for 1 - p at the turn, which can be as small as e^-epsilon.
  static constexpr Interval::Precision kExtraPrecision = 1024;

  explicit Curve(const SelectionThreshold& rule, Interval::Precision precision = 0)
      : epsilon(rule.epsilon_, precision + kExtraPrecision),
        offset(rule.delta_ / Expm1(epsilon)),
        chance_at_turn(offset * Expm1(rule.turn_ * epsilon)),
        rising_start(Log(offset) / epsilon),
        falling_start(rule.turn_ + Log(1 - chance_at_turn + offset) / epsilon) {}

  Interval epsilon;
  Interval offset;  // c
  Interval chance_at_turn;
  Interval rising_start;
  Interval falling_start;
};

absl::StatusOr<SelectionThreshold> SelectionThreshold::Create(double epsilon, double delta) {
  const DefaultFloatingPoint environment;
  SelectionThreshold rule(epsilon, delta);
  const Curve curve(rule);
  const Interval crossing =
      (1 - Interval(delta, curve.epsilon.precision())) / (Exp(curve.epsilon) + 1);
  const std::optional<BigInt> below =
      (Log1p(crossing / curve.offset) / curve.epsilon).CertainFloor();
  if (!below) return absl::InternalError("cannot decide where the selection rule turns");
  rule.turn_ = below->convert_to<double>() + 1;
  return rule;
}

double SelectionThreshold::Chance(int64_t people) const {
  const DefaultFloatingPoint environment;
  const Curve curve(*this);
  const auto size = static_cast<double>(std::max<int64_t>(people, 0));
  if (size <= turn_) return (curve.offset * Expm1(size * curve.epsilon)).Lower();
  const Interval chance = 1 + (curve.offset - Exp((curve.falling_start - size) * curve.epsilon));
  return std::min(chance.Lower(), 1.0);
}

int64_t SelectionThreshold::SureSize() const {
  const DefaultFloatingPoint environment;
  const Curve curve(*this);
  return static_cast<int64_t>(std::ceil((curve.falling_start - curve.rising_start).Upper()));
}

Transform SelectionThreshold::AsNoise() const {
  return {.formula = kMinusThreshold, .constants = [rule = *this](Interval::Precision precision) {
            const Curve curve(rule, precision);
            return std::vector{1 / curve.epsilon, curve.offset, curve.chance_at_turn,
                               curve.rising_start, curve.falling_start};
          }};
}

}  // namespace optnoise::internal
#endif
