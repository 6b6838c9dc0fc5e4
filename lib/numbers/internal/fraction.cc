#include "optnoise/lib/numbers/internal/fraction.h"

#include <algorithm>
#include <bit>
#include <cstdint>

namespace optnoise::internal {
namespace {

constexpr int kFractionBits = 52;
constexpr int kLeastExponent = -1074;  // Of the last place of a subnormal.
constexpr uint64_t kInfinityBits = uint64_t{0x7ff} << kFractionBits;

}  // namespace

Fraction Fraction::Of(double value) {
  const auto bits = std::bit_cast<uint64_t>(value);
  const int biased = static_cast<int>((bits & kInfinityBits) >> kFractionBits);
  const uint64_t hidden = uint64_t{1} << kFractionBits;
  const BigInt digits = (bits & (hidden - 1)) | (biased > 0 ? hidden : 0);
  const int exponent = std::max(biased - 1, 0) + kLeastExponent;
  const BigInt whole = std::signbit(value) ? -digits : digits;
  return {whole * (BigInt(1) << std::max(exponent, 0)), BigInt(1) << std::max(-exponent, 0)};
}

// Boost's conversion has no direction, and MPFR's depends on the host's flush-to-zero setting.
double Fraction::ToDouble(Rounding rounding) const {
  if (top == 0) return 0;
  const bool negative = top < 0;
  const bool away = rounding == (negative ? Rounding::kDown : Rounding::kUp);
  BigInt size = abs(top);
  BigInt unit = bottom;
  int leading = static_cast<int>(msb(size)) - static_cast<int>(msb(unit));
  if (leading >= 0 ? size < (unit << leading) : (size << -leading) < unit) --leading;
  const int last_place = std::max(leading - kFractionBits, kLeastExponent);
  (last_place < 0 ? size : unit) <<= std::abs(last_place);
  BigInt digits;
  BigInt rest;
  divide_qr(size, unit, digits, rest);
  // Consecutive doubles have consecutive bit patterns, so a carry runs into the exponent.
  const auto biased = static_cast<uint64_t>(std::min(last_place - kLeastExponent, 0x7ff));
  uint64_t bits = (biased << kFractionBits) + digits.convert_to<uint64_t>();
  if (rounding == Rounding::kNearest) {
    rest *= 2;
    bits += rest > unit || (rest == unit && bits % 2 == 1) ? 1 : 0;
  } else if (away && rest != 0) {
    ++bits;
  }
  bits = std::min(bits, away || rounding == Rounding::kNearest ? kInfinityBits : kInfinityBits - 1);
  return std::bit_cast<double>(bits | (negative ? uint64_t{1} << 63 : 0));
}

}  // namespace optnoise::internal
