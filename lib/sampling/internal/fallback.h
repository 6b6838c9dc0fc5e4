// Decides an output that the filter could not, from the same bits and as many more as it takes.
// Drawing afresh would bias the result.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <vector>

#include "optnoise/lib/random/bit_source.h"
#include "optnoise/lib/sampling/internal/grid.h"
#include "optnoise/lib/sampling/internal/transform.h"

namespace optnoise::internal {

// One draw. All its outputs go through one object, so that they share the appended bits.
class RefinedDraw {
 public:
  explicit RefinedDraw(std::vector<uint64_t> words) : words_(std::move(words)) {}
  ~RefinedDraw();

  // These compute what RoundWhileCertain does, for `multiplier` times the given output of T.
  absl::StatusOr<double> Real(const Transform& transform, size_t output, double multiplier,
                              Grid grid, const Rational& value, BitSource& bits);
  absl::StatusOr<int64_t> Integer(const Transform& transform, size_t output, double multiplier,
                                  Grid grid, int64_t value, uint64_t low_bits, BitSource& bits);

  const std::vector<Interval>& outputs() const { return outputs_; }
  // The first call encloses the outputs from the given words; each later one appends more.
  absl::Status Refine(const Transform& transform, BitSource& bits);

 private:
  absl::StatusOr<BigInt> FloorOfSum(const Transform& transform, size_t output, double multiplier,
                                    const Rational& start, BitSource& bits);

  std::vector<uint64_t> words_;
  std::vector<Interval> outputs_;
  Interval::Precision precision_ = 0;
};

// How many values this thread has sent to the fallback. For benchmarks and tests.
uint64_t FallbacksOnThisThread();

}  // namespace optnoise::internal
