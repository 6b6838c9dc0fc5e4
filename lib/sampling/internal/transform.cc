#include "optnoise/lib/sampling/internal/transform.h"

#include <algorithm>
#include <optional>

#include "optnoise/lib/numbers/internal/floating_point.h"

namespace optnoise::internal {
namespace {

std::optional<size_t> CertainIndex(const Interval& position, size_t count) {
  const std::optional<BigInt> index = position.CertainFloor();
  if (!index || *index < 0 || *index >= count) return std::nullopt;
  return index->convert_to<size_t>();
}

}  // namespace

Interval ExactDraw::Uniform(size_t index) const {
  BigInt digits = words_[index] & kUniformMask;
  int bits = kUniformBits;
  for (size_t next = index + uniforms_; next < words_.size(); next += uniforms_) {
    digits = (digits << 64) + words_[next];
    bits += 64;
  }
  return Interval::Prefix(digits, bits, precision_);
}

Interval ExactDraw::ConstantAt(size_t first, size_t count, const Interval& position) const {
  const std::optional<size_t> index = CertainIndex(position, count);
  return index ? constants_[first + *index] : Interval::Unknown();
}

void ExactDraw::Insert(size_t last, const Interval& position, const Interval& value) {
  if (const std::optional<size_t> index = CertainIndex(position, last + 1)) {
    outputs_[last] = outputs_[*index];
    outputs_[*index] = value;
  } else {
    std::fill_n(outputs_.begin(), last + 1, Interval::Unknown());
  }
}

std::vector<Enclosure> Transform::FilterConstants() const {
  const DefaultFloatingPoint environment;
  std::vector<Enclosure> enclosures;
  for (const Interval& constant : constants(Interval::kLeastPrecision)) {
    const double lower = constant.Lower();
    const double upper = constant.Upper();
    // Tiny constants become 0 with a normal radius, so flush-to-zero cannot change them.
    if (std::abs(lower) < 0x1p-400 && std::abs(upper) < 0x1p-400) {
      enclosures.push_back({0, 0x1p-400});
    } else {
      enclosures.push_back({lower, upper - lower});
    }
  }
  return enclosures;
}

}  // namespace optnoise::internal
