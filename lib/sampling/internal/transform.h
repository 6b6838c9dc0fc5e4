// The ideal transform T, from uniform reals to noise measured in grid cells.
//
// A family writes T once, as a function template over a `Draw` (see formula-inl.h). The filter runs
// it on SIMD balls and the fallback on MPFI intervals; both only ever enclose the same real number.
#pragma once

#include <absl/types/span.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "optnoise/lib/numbers/internal/interval.h"

namespace optnoise::internal {

// Draws are stored in groups of this many, whatever the SIMD width, so that every target reads the
// same bits for the same value.
inline constexpr size_t kGroup = 8;

// Where a draw's first item is, if each draw has `items`. Its next ones follow kGroup apart.
constexpr size_t GroupedIndex(size_t draw, size_t items) {
  return draw / kGroup * kGroup * items + draw % kGroup;
}

// One random word starts one uniform: its top bit is a sign, and the rest are the first 63 binary
// places of U.
inline constexpr int kUniformBits = 63;
inline constexpr uint64_t kUniformMask = (uint64_t{1} << kUniformBits) - 1;

// A real number within `radius` of `middle`.
struct Enclosure {
  double middle;
  double radius;
};

// The filter's work: the words are grouped, and output o of draw i goes to
// middles[i * outputs + o] and radii[i * outputs + o].
struct FilterBatch {
  absl::Span<const Enclosure> constants;
  size_t uniforms;
  size_t outputs;
  size_t groups;
  const uint64_t* words;
  double* middles;
  double* radii;
  double* scratch;  // kGroup * outputs doubles.
};

// The fallback's view of one draw. A formula uses these members only.
class ExactDraw {
 public:
  using Number = Interval;

  // `words` holds one word for each uniform, then as many again for each further 64 places.
  ExactDraw(absl::Span<const uint64_t> words, size_t uniforms, absl::Span<const Interval> constants,
            absl::Span<Interval> outputs, Interval::Precision precision)
      : words_(words),
        uniforms_(uniforms),
        constants_(constants),
        outputs_(outputs),
        precision_(precision) {}

  size_t outputs() const { return outputs_.size(); }
  // A constant that is a small whole number. A formula may branch on it, since it is public.
  size_t Count(size_t index) const { return static_cast<size_t>(constants_[index].Lower()); }
  const Interval& Constant(size_t index) const { return constants_[index]; }
  Interval Uniform(size_t index) const;
  // `size`, with the fair sign that comes with that uniform and is independent of it.
  Interval Signed(size_t index, const Interval& size) const {
    return words_[index] > kUniformMask ? -size : size;
  }
  void SetOutput(size_t index, const Interval& value) { outputs_[index] = value; }
  const Interval& Output(size_t index) const { return outputs_[index]; }

  // These two index memory by the noise, and only OPTNOISE_PLAIN_FILTER has them.
  // Constant(first + floor(position)), of the `count` that start there.
  Interval ConstantAt(size_t first, size_t count, const Interval& position) const;
  // Output(floor(position)) moves to Output(last), and `value` takes its place.
  void Insert(size_t last, const Interval& position, const Interval& value);

 private:
  absl::Span<const uint64_t> words_;
  size_t uniforms_;
  absl::Span<const Interval> constants_;
  absl::Span<Interval> outputs_;
  Interval::Precision precision_;
};

// Both compilations of one T. OPTNOISE_EXPORT_FORMULA makes it.
struct Formula {
  void (*filter)(const FilterBatch&);
  void (*exact)(ExactDraw&);
};

struct Transform {
  // The fallback's first try, which appends no bits.
  static constexpr Interval::Precision kFirstPrecision = 128;

  Formula formula;
  size_t uniforms = 1;
  size_t outputs = 1;
  // Encloses the ideal constants, ever more tightly as the precision grows.
  std::function<std::vector<Interval>(Interval::Precision)> constants;

  std::vector<Enclosure> FilterConstants() const;
};

}  // namespace optnoise::internal
