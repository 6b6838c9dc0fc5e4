#include "optnoise/mechanisms/additive/mechanism.h"

#include <algorithm>
#include <vector>

#include "optnoise/lib/noise/internal/joint/joint_staircase.h"
#include "optnoise/lib/sampling/internal/sampler.h"
#include "optnoise/lib/support/status.h"

namespace optnoise {
namespace {

using internal::DefaultFloatingPoint;
using internal::Grid;
using internal::JointStaircaseNoise;
using internal::Placement;
using internal::Sampler;

static_assert(ReleaseInParts<double>::kMostJointValues == JointStaircaseNoise::kMostDimension);

// The transform is in cells of the grid for a scale of 1. Grids differ by powers of two, so each
// multiplier is exact.
Sampler SamplerFor(const NoisePlan& plan) {
  const double typical = plan.noise->TypicalSize();
  const bool integers = plan.type == ValueType::kInteger;
  const Grid unit_grid = Grid::For(integers, typical);
  std::vector<Placement> placements;
  for (const double scale : plan.request.scales) {
    const Grid grid = Grid::For(integers, typical * scale);
    placements.push_back({grid, std::ldexp(scale, unit_grid.exponent - grid.exponent)});
  }
  if (placements.empty()) placements.push_back({unit_grid});
  return Sampler(plan.noise->InCells(unit_grid), std::move(placements));
}

absl::Status AddToExact(const Sampler& sampler, absl::Span<const ExactValue> values,
                        absl::Span<double> noisy) {
  return sampler.AddNoise(values, noisy);
}

absl::Status AddToExact(const Sampler& sampler, absl::Span<const ExactValue> values,
                        absl::Span<int64_t> noisy) {
  if (values.size() != noisy.size()) return Invalid("the output's length differs from the input's");
  std::vector<int64_t> integers(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    const std::optional<int64_t> integer = values[i].ToInteger();
    if (!integer) return Invalid("integer noise needs whole numbers that fit in 64 bits");
    integers[i] = *integer;
  }
  OPTNOISE_RETURN_IF_ERROR(sampler.AddNoise(absl::MakeSpan(integers)));
  std::copy(integers.begin(), integers.end(), noisy.begin());
  return absl::OkStatus();
}

}  // namespace

template <Releasable T>
struct Mechanism<T>::State {
  NoisePlan plan;
  Sampler sampler;
  size_t dimension;  // 0 for any.

  bool Takes(size_t length) const { return dimension == 0 || length == dimension; }
  absl::Status WrongLength(size_t length) const {
    return Invalid("the mechanism was made for a dimension of ", dimension, ", and was given ",
                   length, " values");
  }
  // Out of line, so that the short way for one value needs no stack frame for it.
  [[gnu::noinline]] absl::StatusOr<T> RefuseOne() const { return WrongLength(1); }
  absl::Status AddToRows(absl::Span<T> rows, BitSource* insecure_bits) const {
    if (dimension != 0 && rows.size() % dimension != 0) return WrongLength(rows.size());
    return sampler.AddNoise(rows, insecure_bits);
  }
};

template <Releasable T>
absl::StatusOr<Mechanism<T>> MakeMechanism(std::string_view family, const Request& request) {
  const DefaultFloatingPoint environment;
  constexpr ValueType kType = std::is_integral_v<T> ? ValueType::kInteger : ValueType::kReal;
  OPTNOISE_ASSIGN_OR_RETURN(NoisePlan plan, PlanNoise(family, request, kType));
  Sampler sampler = SamplerFor(plan);
  const auto dimension = static_cast<size_t>(plan.request.dimension.value_or(0));
  using State = typename Mechanism<T>::State;
  return Mechanism<T>(
      std::make_shared<const State>(State{std::move(plan), std::move(sampler), dimension}));
}

template <Releasable T>
absl::StatusOr<T> Mechanism<T>::AddNoise(T value) const {
  if (!state_->Takes(1)) [[unlikely]]
    return state_->RefuseOne();
  return state_->sampler.AddNoiseToOne(value);
}

template <Releasable T>
absl::Status Mechanism<T>::AddNoise(absl::Span<T> values) const {
  if (!state_->Takes(values.size())) return state_->WrongLength(values.size());
  return state_->sampler.AddNoise(values);
}

template <Releasable T>
absl::StatusOr<T> Mechanism<T>::AddNoise(const ExactValue& value) const {
  T noisy = 0;
  OPTNOISE_RETURN_IF_ERROR(AddNoise({&value, 1}, {&noisy, 1}));
  return noisy;
}

template <Releasable T>
absl::Status Mechanism<T>::AddNoise(absl::Span<const ExactValue> values,
                                    absl::Span<T> noisy) const {
  if (!state_->Takes(values.size())) return state_->WrongLength(values.size());
  return AddToExact(state_->sampler, values, noisy);
}

template <Releasable T>
absl::Status Mechanism<T>::AddNoiseToRows(absl::Span<T> rows) const {
  return state_->AddToRows(rows, nullptr);
}

template <Releasable T>
absl::Status Mechanism<T>::InsecureAddNoise(absl::Span<T> rows, BitSource& bits) const {
  return state_->AddToRows(rows, &bits);
}

template <Releasable T>
const NoisePlan& Mechanism<T>::plan() const {
  return state_->plan;
}

template <Releasable T>
absl::Status ReleaseInParts<T>::Take(size_t size) {
  const auto& state = *mechanism_.state_;
  const bool divisible = state.plan.noise->independent() && state.plan.request.scales.empty();
  const size_t total = released_ + size;
  if (state.dimension != 0 && size != 0 &&
      (total > state.dimension || (!divisible && size != state.dimension))) {
    return state.WrongLength(total);
  }
  released_ = total;
  return absl::OkStatus();
}

template <Releasable T>
absl::Status ReleaseInParts<T>::AddNoise(absl::Span<T> part) {
  OPTNOISE_RETURN_IF_ERROR(Take(part.size()));
  return mechanism_.state_->sampler.AddNoise(part);
}

template <Releasable T>
absl::Status ReleaseInParts<T>::AddNoise(absl::Span<const ExactValue> part, absl::Span<T> noisy) {
  OPTNOISE_RETURN_IF_ERROR(Take(part.size()));
  return AddToExact(mechanism_.state_->sampler, part, noisy);
}

template class Mechanism<double>;
template class Mechanism<int64_t>;
template class ReleaseInParts<double>;
template class ReleaseInParts<int64_t>;
template absl::StatusOr<Mechanism<double>> MakeMechanism<double>(std::string_view, const Request&);
template absl::StatusOr<Mechanism<int64_t>> MakeMechanism<int64_t>(std::string_view,
                                                                   const Request&);

}  // namespace optnoise
