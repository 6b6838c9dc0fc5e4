#include "optnoise/lib/sampling/internal/fallback.h"

#include <algorithm>
#include <cfloat>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/random/internal/secret_memory.h"
#include "optnoise/lib/support/status.h"

namespace optnoise::internal {
namespace {

// Random bits are still undecided here with a chance below 2^-10000; a stuck source stops here.
constexpr size_t kMostWordsPerUniform = 256;

thread_local uint64_t fallbacks = 0;

Rational Spacing(Grid grid) { return ToRational(grid.spacing()); }

}  // namespace

RefinedDraw::~RefinedDraw() { Wipe(words_.data(), words_.size() * sizeof(uint64_t)); }

absl::Status RefinedDraw::Refine(const Transform& transform, BitSource& bits) {
  if (!outputs_.empty()) {
    const size_t known = words_.size();
    if (known >= kMostWordsPerUniform * transform.uniforms) {
      return absl::InternalError("the random bits never left a cell boundary: are they random?");
    }
    std::vector<uint64_t> longer(2 * known);
    OPTNOISE_RETURN_IF_ERROR(bits.Fill(absl::MakeSpan(longer).subspan(known)));
    std::copy(words_.begin(), words_.end(), longer.begin());
    Wipe(words_.data(), known * sizeof(uint64_t));
    words_ = std::move(longer);
  }
  precision_ = Transform::kFirstPrecision *
               static_cast<Interval::Precision>(words_.size() / transform.uniforms);
  outputs_.resize(transform.outputs);
  const std::vector<Interval> constants = transform.constants(precision_);
  ExactDraw draw(words_, transform.uniforms, constants, absl::MakeSpan(outputs_), precision_);
  transform.formula.exact(draw);
  return absl::OkStatus();
}

absl::StatusOr<BigInt> RefinedDraw::FloorOfSum(const Transform& transform, size_t output,
                                               double multiplier, const Rational& start,
                                               BitSource& bits) {
  const DefaultFloatingPoint environment;
  ++fallbacks;
  // The whole part stays out of the enclosure, so a large value needs no extra precision.
  const BigInt whole = numerator(start) / denominator(start);
  const Rational rest = start - whole;
  if (outputs_.empty()) OPTNOISE_RETURN_IF_ERROR(Refine(transform, bits));
  while (true) {
    const Interval sum = outputs_[output] * multiplier + Interval(rest, precision_);
    if (const std::optional<BigInt> cell = sum.CertainFloor()) return whole + *cell;
    OPTNOISE_RETURN_IF_ERROR(Refine(transform, bits));
  }
}

absl::StatusOr<double> RefinedDraw::Real(const Transform& transform, size_t output,
                                         double multiplier, Grid grid, const Rational& value,
                                         BitSource& bits) {
  const Rational spacing = Spacing(grid);
  OPTNOISE_ASSIGN_OR_RETURN(const BigInt cell, FloorOfSum(transform, output, multiplier,
                                                          value / spacing + Rational(1, 2), bits));
  return std::clamp(ToDouble(spacing * cell, Rounding::kNearest), -DBL_MAX, DBL_MAX);
}

absl::StatusOr<int64_t> RefinedDraw::Integer(const Transform& transform, size_t output,
                                             double multiplier, Grid grid, int64_t value,
                                             uint64_t low_bits, BitSource& bits) {
  OPTNOISE_ASSIGN_OR_RETURN(
      const BigInt cell,
      FloorOfSum(transform, output, multiplier, (value + Rational(1, 2)) / Spacing(grid), bits));
  const uint64_t spacing = uint64_t{1} << grid.exponent;
  const BigInt noisy = cell * spacing + low_bits % spacing;
  return std::clamp(noisy, BigInt(INT64_MIN), BigInt(INT64_MAX)).convert_to<int64_t>();
}

uint64_t FallbacksOnThisThread() { return fallbacks; }

}  // namespace optnoise::internal
