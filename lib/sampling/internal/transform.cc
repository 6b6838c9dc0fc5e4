#include "optnoise/lib/sampling/internal/transform.h"

#include "optnoise/lib/numbers/internal/floating_point.h"

namespace optnoise::internal {

Interval ExactDraw::Uniform(size_t index) const {
  BigInt digits = words_[index] & kUniformMask;
  int bits = kUniformBits;
  for (size_t next = index + uniforms_; next < words_.size(); next += uniforms_) {
    digits = (digits << 64) + words_[next];
    bits += 64;
  }
  return Interval::Prefix(digits, bits, precision_);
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
