#include "optnoise/lib/sampling/internal/sampler.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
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

constexpr size_t kMostAtOnce = 512;

// The radius grows by the rounding here.
void Multiply(Variates noise, const double* multipliers, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    const double scaled = noise.middles[i] * multipliers[i];
    noise.middles[i] = scaled;
    noise.radii[i] = noise.radii[i] * multipliers[i] + 0x1p-51 * std::abs(scaled);
  }
}

// `high` is an exact value's leading double, and its `low` part joins the variate. The radius grows
// by the rounding here and by ExactValue's own bound.
void AddLowPart(double& high, double low, double spacing, double& middle, double& radius) {
  // A value that dwarfs its noise leaves its cell in doubt, but seldom the double that is nearest
  // to that cell. If both ends of its reach round to one double, that is the output.
  if (std::abs(low) > 0x1p24 * spacing && std::abs(high) > 0x1p53 * spacing) {
    const double shift = low + middle * spacing;
    const double reach = 0x1p-48 * (std::abs(low) + std::abs(shift)) + 2 * (radius + 1) * spacing;
    if (const double output = high + (shift - reach); std::isfinite(output) &&
                                                      output == high + (shift + reach) &&
                                                      std::abs(output) > 0x1p53 * spacing) {
      high = output;
      middle = radius = 0;
      return;
    }
  }
  const double cells = low / spacing;
  radius +=
      0x1p-51 * std::abs(middle) + 0x1p-49 * std::abs(cells) + (std::isinf(high) ? kInfinity : 0);
  middle += cells;
}

// Noise wider than 2^21 is placed on a coarser grid, and these bits spread it over the cell.
class LowBits {
 public:
  ~LowBits() { Wipe(words_.data(), count_ * sizeof(uint64_t)); }

  absl::Status Draw(size_t count, Grid coarsest, BitSource& bits) {
    count_ = count;
    // Where half a word is enough for a value, each word serves two.
    const size_t drawn = coarsest.exponent <= 32 ? (count + 1) / 2 : count;
    OPTNOISE_RETURN_IF_ERROR(bits.Fill({words_.data(), drawn}));
    for (size_t i = drawn; i < count; ++i) words_[i] = words_[i - drawn] >> 32;
    return absl::OkStatus();
  }
  const uint64_t* From(size_t i) const { return count_ == 0 ? nullptr : &words_[i]; }
  uint64_t At(size_t i) const { return count_ == 0 ? 0 : words_[i]; }

 private:
  size_t count_ = 0;
  std::array<uint64_t, kMostAtOnce> words_;
};

}  // namespace

Sampler::Sampler(Transform transform, std::vector<Placement> placements)
    : identity_(NewIdentity()),
      transform_(std::move(transform)),
      constants_(transform_.FilterConstants()),
      turns_(placements.size()),
      coarsest_(placements.front().grid),
      single_(
          SingleValueWay::For(identity_, transform_, coarsest_, placements.front().multiplier)) {
  bool grids_differ = false;
  bool multiplies = false;
  for (const Placement& each : placements) {
    grids_differ |= each.grid.exponent != coarsest_.exponent;
    multiplies |= each.multiplier != 1;
    coarsest_.exponent = std::max(coarsest_.exponent, each.grid.exponent);
  }
  for (size_t i = 0; (grids_differ || multiplies) && i < turns_ + kMostAtOnce; ++i) {
    if (grids_differ) exponents_.push_back(placements[i % turns_].grid.exponent);
    if (multiplies) multipliers_.push_back(placements[i % turns_].multiplier);
  }
}

// Gives each value the next variate of the block, which has enough. The first has placement `turn`.
template <class T>
absl::Status Sampler::Place(absl::Span<T> values, const ExactValue* exact, size_t turn,
                            VariateBlock& block, BitSource& bits) const {
  const Grids grids = {coarsest_, exponents_.empty() ? nullptr : &exponents_[turn]};
  if (!multipliers_.empty()) Multiply(block.next(), &multipliers_[turn], values.size());
  LowBits low_bits;
  if constexpr (std::is_integral_v<T>) {
    if (coarsest_.exponent > 0)
      OPTNOISE_RETURN_IF_ERROR(low_bits.Draw(values.size(), coarsest_, bits));
  } else if (exact != nullptr) {
    const Variates noise = block.next();
    for (size_t i = 0; i < values.size(); ++i) {
      AddLowPart(values[i], exact[i].low(),
                 grids.each == nullptr ? single_.spacing : grids.At(i).spacing(), noise.middles[i],
                 noise.radii[i]);
    }
  }
  for (size_t at = 0; at < values.size(); ++at) {
    size_t certain = 0;
    if constexpr (std::is_integral_v<T>) {
      certain =
          RoundWhileCertain(block.next(), grids.From(at), low_bits.From(at), values.subspan(at));
    } else {
      certain = RoundWhileCertain(block.next(), grids.From(at), values.subspan(at));
    }
    block.Advance(certain);
    at += certain;
    if (at == values.size()) break;

    RefinedDraw& draw = block.Refined();
    const double multiplier = multipliers_.empty() ? 1 : multipliers_[turn + at];
    if constexpr (std::is_integral_v<T>) {
      OPTNOISE_ASSIGN_OR_RETURN(
          values[at], draw.Integer(transform_, block.next_output(), multiplier, grids.At(at),
                                   values[at], low_bits.At(at), bits));
    } else {
      const Rational value = exact == nullptr ? ToRational(values[at]) : exact[at].ToRational();
      OPTNOISE_ASSIGN_OR_RETURN(values[at], draw.Real(transform_, block.next_output(), multiplier,
                                                      grids.At(at), value, bits));
    }
    *block.next().middles = *block.next().radii = 0;
    block.Advance(1);
  }
  return absl::OkStatus();
}

template <class T>
absl::Status Sampler::Draw(absl::Span<T> values, const ExactValue* exact, VariateBlock& block,
                           BitSource& bits) const {
  for (size_t at = 0; at < values.size();) {
    if (block.Ready(identity_) == 0) {
      OPTNOISE_RETURN_IF_ERROR(
          block.Refill(identity_, transform_, constants_, values.size() - at, bits));
    }
    const size_t count = std::min({values.size() - at, block.Ready(identity_), kMostAtOnce});
    OPTNOISE_RETURN_IF_ERROR(Place(values.subspan(at, count),
                                   exact == nullptr ? nullptr : exact + at,
                                   turns_ == 1 ? 0 : at % turns_, block, bits));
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
