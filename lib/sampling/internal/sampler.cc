#include "optnoise/lib/sampling/internal/sampler.h"

#include <algorithm>
#include <atomic>
#include <optional>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/sampling/internal/variate_block.h"
#include "optnoise/lib/support/status.h"

namespace optnoise::internal {
namespace {

// Plugins that each link the library can share a thread's blocks, or pass mechanisms to each other.
// So each copy counts from a hash of its own address, and never takes another's variates.
uint64_t NewIdentity() {
  static std::atomic<uint64_t> count = 0;
  const uint64_t start = reinterpret_cast<uintptr_t>(&count) * uint64_t{0x9e3779b97f4a7c15};
  return (start >> 1) + ++count;
}

// A variate's middle becomes multiplier * middle + low / grid. The radius grows by the roundings
// here and by ExactValue's own bound.
void Adjust(Variates noise, size_t count, Placement placement, const ExactValue* exact) {
  const double per_spacing = 1 / placement.grid.spacing();
  for (size_t i = 0; i < count; ++i) {
    const double scaled = noise.middles[i] * placement.multiplier;
    const double low = exact == nullptr ? 0 : exact[i].low() * per_spacing;
    const bool overflows = exact != nullptr && std::isinf(exact[i].high());
    noise.middles[i] = scaled + low;
    noise.radii[i] = noise.radii[i] * placement.multiplier + 0x1p-51 * std::abs(scaled) +
                     0x1p-49 * std::abs(low) + (overflows ? kInfinity : 0);
  }
}

}  // namespace

Sampler::Sampler(Transform transform, std::vector<Placement> placements)
    : identity_(NewIdentity()),
      transform_(std::move(transform)),
      constants_(transform_.FilterConstants()),
      placements_(std::move(placements)),
      first_grid_(placements_.front().grid),
      has_short_way_(placements_.front().multiplier == 1 && transform_.uniforms <= 2 &&
                     transform_.outputs <= 2),
      round_one_(ChooseSingleRounding()) {}

// Gives each value the next variate of the block, which has enough.
template <class T>
absl::Status Sampler::Place(absl::Span<T> values, const ExactValue* exact, Placement placement,
                            VariateBlock& block, BitSource& bits) const {
  const Grid grid = placement.grid;
  if (exact != nullptr || placement.multiplier != 1) {
    Adjust(block.next(), values.size(), placement, exact);
  }
  // Noise wider than 2^21 is placed on a coarser grid, and these bits spread it over the cell.
  std::vector<uint64_t> low_bits;
  if (std::is_integral_v<T> && grid.exponent > 0) {
    low_bits.resize(values.size());
    // Where half a word is enough for a value, each word serves two.
    const size_t drawn = grid.exponent <= 32 ? (values.size() + 1) / 2 : values.size();
    OPTNOISE_RETURN_IF_ERROR(bits.Fill({low_bits.data(), drawn}));
    for (size_t i = drawn; i < values.size(); ++i) low_bits[i] = low_bits[i - drawn] >> 32;
  }
  for (size_t at = 0;; ++at) {
    size_t certain = 0;
    if constexpr (std::is_integral_v<T>) {
      certain = RoundWhileCertain(block.next(), grid, low_bits.empty() ? nullptr : &low_bits[at],
                                  values.subspan(at));
    } else {
      certain = RoundWhileCertain(block.next(), grid, values.subspan(at));
    }
    block.Advance(certain);
    at += certain;
    if (at == values.size()) break;

    RefinedDraw& draw = block.Refined();
    if constexpr (std::is_integral_v<T>) {
      OPTNOISE_ASSIGN_OR_RETURN(
          values[at], draw.Integer(transform_, block.next_output(), placement.multiplier, grid,
                                   values[at], low_bits.empty() ? 0 : low_bits[at], bits));
    } else {
      const Rational value = exact == nullptr ? ToRational(values[at]) : exact[at].ToRational();
      OPTNOISE_ASSIGN_OR_RETURN(values[at], draw.Real(transform_, block.next_output(),
                                                      placement.multiplier, grid, value, bits));
    }
    *block.next().middles = *block.next().radii = 0;
    block.Advance(1);
    if (at + 1 == values.size()) break;
  }
  return absl::OkStatus();
}

template <class T>
absl::Status Sampler::Draw(absl::Span<T> values, const ExactValue* exact, VariateBlock& block,
                           BitSource& bits) const {
  const bool shared = placements_.size() == 1;
  for (size_t at = 0; at < values.size();) {
    if (block.Ready(identity_) == 0) {
      OPTNOISE_RETURN_IF_ERROR(
          block.Refill(identity_, transform_, constants_, values.size() - at, bits));
    }
    const size_t count = shared ? std::min(values.size() - at, block.Ready(identity_)) : 1;
    OPTNOISE_RETURN_IF_ERROR(Place(values.subspan(at, count),
                                   exact == nullptr ? nullptr : exact + at,
                                   placements_[shared ? 0 : at % placements_.size()], block, bits));
    at += count;
  }
  return absl::OkStatus();
}

template <class T>
absl::Status Sampler::Run(absl::Span<T> values, const ExactValue* exact,
                          BitSource* insecure_bits) const {
  std::optional<DefaultFloatingPoint> environment;
  if (!RoundsToNearest()) environment.emplace();
  // Seeded bits never enter the thread's blocks, from which secure calls are served.
  std::optional<VariateBlock> own_block;
  VariateBlock& block =
      insecure_bits == nullptr ? VariateBlock::OfThread(identity_) : own_block.emplace();
  BitSource& bits = insecure_bits == nullptr ? SecureBits() : *insecure_bits;
  OPTNOISE_RETURN_IF_ERROR(bits.Prepare());
  if (block.Ready(identity_) == 0 && !values.empty()) {
    OPTNOISE_RETURN_IF_ERROR(block.Refill(identity_, transform_, constants_, values.size(), bits));
  }
  if constexpr (std::is_floating_point_v<T>) {
    for (size_t i = 0; exact != nullptr && i < values.size(); ++i) values[i] = exact[i].high();
  }
  absl::Status status = Draw(values, exact, block, bits);
  if (!status.ok()) {
    block.Discard();
    std::fill(values.begin(), values.end(), 0);
  }
  return status;
}

absl::Status Sampler::AddNoise(absl::Span<double> values, BitSource* insecure_bits) const {
  if (!AllFinite(values)) return Invalid("a value is NaN or infinite");
  return Run(values, nullptr, insecure_bits);
}

absl::Status Sampler::AddNoise(absl::Span<int64_t> values, BitSource* insecure_bits) const {
  return Run(values, nullptr, insecure_bits);
}

absl::Status Sampler::AddNoise(absl::Span<const ExactValue> values, absl::Span<double> noisy,
                               BitSource* insecure_bits) const {
  if (values.size() != noisy.size()) return Invalid("the output's length differs from the input's");
  // A value past the range of doubles has an infinite radius, so the fallback saturates it.
  return Run(noisy, values.data(), insecure_bits);
}

}  // namespace optnoise::internal
