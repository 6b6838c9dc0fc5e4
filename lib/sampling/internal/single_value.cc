#include "optnoise/lib/sampling/internal/single_value.h"

#include "optnoise/lib/sampling/internal/sampler.h"
#include "optnoise/lib/sampling/internal/simd/simd_targets.h"
#include "optnoise/lib/support/status.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "optnoise/lib/sampling/internal/single_value.cc"
#include <hwy/foreach_target.h>

#include "optnoise/lib/sampling/internal/simd/rounding-inl.h"

HWY_BEFORE_NAMESPACE();
namespace optnoise::internal::HWY_NAMESPACE {
namespace {

template <class T>
HWY_NOINLINE absl::StatusOr<T> AddAsSpan(const Sampler& sampler, T value) {
  OPTNOISE_RETURN_IF_ERROR(sampler.AddNoise(absl::Span<T>(&value, 1)));
  return value;
}

template <bool kWide, class T>
HWY_INLINE bool RoundOne(const SingleValueWay& way, Enclosure noise, T& value) {
  const OneDouble tag;
  auto lane = hn::Set(hn::Rebind<T, OneDouble>(), value);
  const auto middle = hn::Set(tag, noise.middle);
  const auto radius = hn::Set(tag, noise.radius);
  bool certain = false;
  if constexpr (std::is_integral_v<T>) {
    // Whether the cell is certain does not depend on the low bits, so they may be drawn again.
    uint64_t low_bits = 0;
    if (kWide && !SecureBits().Fill({&low_bits, 1}).ok()) return false;
    const auto exponent = hn::Set(Integers<OneDouble>(), way.grid.exponent);
    certain = RoundInteger<kWide>(tag, middle, radius, exponent, &low_bits, lane);
  } else {
    // A value that is not finite makes the radius NaN.
    certain = RoundReal(tag, middle, hn::MulAdd(lane, hn::Zero(tag), radius),
                        hn::Set(tag, way.spacing), hn::Set(tag, way.per_spacing), lane);
  }
  value = hn::GetLane(lane);
  return certain;
}

template <class T, size_t kUniforms, size_t kOutputs, bool kWide = false>
HWY_FLATTEN absl::StatusOr<T> AddToOne(const Sampler& sampler, T value) {
  const SingleValueWay& way = sampler.single_value_way();
  T noisy = value;
  const auto use = [&](Enclosure noise) HWY_ATTR { return RoundOne<kWide>(way, noise, noisy); };
  if (RoundsToNearest() && VariateBlock::TryNext<kUniforms, kOutputs>(way.owner, use)) [[likely]] {
    return noisy;
  }
  return AddAsSpan(sampler, value);
}

template <size_t kUniforms, size_t kOutputs>
void SetFunctions(SingleValueWay& way) {
  way.real = AddToOne<double, kUniforms, kOutputs>;
  way.integer = way.grid.exponent == 0 ? AddToOne<int64_t, kUniforms, kOutputs>
                                       : AddToOne<int64_t, kUniforms, kOutputs, true>;
}

void ChooseFunctions(const Transform& transform, double multiplier, SingleValueWay& way) {
  way.real = AddAsSpan<double>;
  way.integer = AddAsSpan<int64_t>;
  if (multiplier != 1) return;
  if (transform.uniforms == 1 && transform.outputs == 1) SetFunctions<1, 1>(way);
  if (transform.uniforms == 2 && transform.outputs == 1) SetFunctions<2, 1>(way);
  if (transform.uniforms == 2 && transform.outputs == 2) SetFunctions<2, 2>(way);
}

}  // namespace
}  // namespace optnoise::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace optnoise::internal {

HWY_EXPORT(ChooseFunctions);

SingleValueWay SingleValueWay::For(uint64_t owner, const Transform& transform, Grid grid,
                                   double multiplier) {
  SingleValueWay way = {nullptr, nullptr, owner, grid, grid.spacing(), 1 / grid.spacing()};
  HWY_DYNAMIC_DISPATCH(ChooseFunctions)(transform, multiplier, way);
  return way;
}

}  // namespace optnoise::internal
#endif
