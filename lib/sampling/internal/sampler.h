// Computes round_to_grid(value + T(U)) exactly, for ideal uniform reals U.
//
// The SIMD filter encloses T from the first 64 bits of each uniform. Where the enclosure lies in
// one cell, that cell is the answer whatever the further bits are; elsewhere the fallback draws
// them. Rounding is post-processing, so the real-valued mechanism's guarantee holds unchanged.
#pragma once

#include <absl/status/status.h>
#include <absl/types/span.h>

#include <cstdint>
#include <vector>

#include "optnoise/lib/numbers/exact_value.h"
#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/random/bit_source.h"
#include "optnoise/lib/sampling/internal/grid.h"
#include "optnoise/lib/sampling/internal/transform.h"
#include "optnoise/lib/sampling/internal/variate_block.h"

namespace optnoise::internal {

// Where one value's noise lands: `multiplier` times T's output is the noise in cells of `grid`.
struct Placement {
  Grid grid = {};
  double multiplier = 1;
};

// Immutable and safe to share between threads.
class Sampler {
 public:
  // Values take the placements in turn, starting again with each call.
  explicit Sampler(Transform transform, std::vector<Placement> placements = {{}});

  // Values take T's outputs in order. If those depend on each other, every call must take whole
  // draws. With `insecure_bits` unset, the bits are the thread's secure ones.
  //
  // A value that is not finite or a lack of entropy leaves all values untouched. Should the bits
  // fail midway, which a keyed cipher does not, all become 0: none is left half released.
  absl::Status AddNoise(absl::Span<double> values, BitSource* insecure_bits = nullptr) const;
  absl::Status AddNoise(absl::Span<int64_t> values, BitSource* insecure_bits = nullptr) const;
  absl::Status AddNoise(absl::Span<const ExactValue> values, absl::Span<double> noisy,
                        BitSource* insecure_bits = nullptr) const;

  const Transform& transform() const { return transform_; }

  // The short way for one value. If the result is not certain, nothing has happened: call AddNoise.
  template <class T>
  Rounded<T> TryAddNoise(T value) const {
    VariateBlock& block = VariateBlock::OfThread(identity_);
    if (!has_short_way_ || block.Ready(identity_) == 0 || !RoundsToNearest()) return {value, false};
    const Enclosure noise = {*block.next().middles, *block.next().radii};
    Rounded<T> noisy;
    if constexpr (std::is_integral_v<T>) {
      if (spacing_ != 1) return TryAddWideNoise(value, block);
      noisy = round_one_.integer(noise, value);
    } else {
      noisy = round_one_.real(noise, spacing_, per_spacing_, value);
    }
    if (noisy.certain) block.WipeOneAndAdvance();
    return noisy;
  }

 private:
  Rounded<int64_t> TryAddWideNoise(int64_t value, VariateBlock& block) const;
  template <class T>
  absl::Status Run(absl::Span<T> values, const ExactValue* exact, BitSource* insecure_bits) const;
  template <class T>
  absl::Status Draw(absl::Span<T> values, const ExactValue* exact, VariateBlock& block,
                    BitSource& bits) const;
  template <class T>
  absl::Status Place(absl::Span<T> values, const ExactValue* exact, size_t turn,
                     VariateBlock& block, BitSource& bits) const;

  uint64_t identity_;
  Transform transform_;
  std::vector<Enclosure> constants_;
  // The placements in turn, and then again for as many values as are placed at once. Empty if all
  // have the coarsest grid, or all have the multiplier 1.
  size_t turns_;
  std::vector<int64_t> exponents_;
  std::vector<double> multipliers_;
  Grid coarsest_;
  double spacing_;  // Of the first.
  double per_spacing_;
  bool has_short_way_;
  SingleRounding round_one_;
};

}  // namespace optnoise::internal
