// Computes round_to_grid(value + T(U)) exactly, for ideal uniform reals U.
//
// The SIMD filter encloses T from the first 64 bits of each uniform. Where the enclosure lies in
// one cell, that cell is the answer whatever the further bits are; elsewhere the fallback draws
// them. Rounding is post-processing, so the real-valued mechanism's guarantee holds unchanged.
#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>
#include <absl/types/span.h>

#include <cstdint>
#include <vector>

#include "optnoise/lib/numbers/exact_value.h"
#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/random/bit_source.h"
#include "optnoise/lib/sampling/internal/grid.h"
#include "optnoise/lib/sampling/internal/single_value.h"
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

  // As for a span of one, and several times faster.
  absl::StatusOr<double> AddNoiseToOne(double value) const { return single_.real(*this, value); }
  absl::StatusOr<int64_t> AddNoiseToOne(int64_t value) const {
    return single_.integer(*this, value);
  }
  const SingleValueWay& single_value_way() const { return single_; }

 private:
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
  SingleValueWay single_;
};

}  // namespace optnoise::internal
