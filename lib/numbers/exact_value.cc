#include "optnoise/lib/numbers/exact_value.h"

#include <array>
#include <cmath>
#include <limits>

#include "optnoise/lib/numbers/internal/decimal.h"
#include "optnoise/lib/support/status.h"

namespace optnoise {
namespace {

constexpr int kShortDigits = 18;    // Always fit an int64_t.
constexpr int kShortDecimals = 22;  // 10^22 is the last power of ten that a double holds.
constexpr auto kPowersOfTen = [] {
  std::array<double, kShortDecimals + 1> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
  return powers;
}();

}  // namespace

ExactValue::ExactValue(const Rational& value)
    : high_(ToDouble(value, Rounding::kNearest)),
      low_(std::isinf(high_) ? 0
                             : ToDouble(value - optnoise::ToRational(high_), Rounding::kNearest)),
      long_form_(std::make_shared<const Rational>(value)) {}

// digits = head + rest exactly, and a double holds the remainder of head / power in any rounding
// mode. So low has just two roundings.
ExactValue::ExactValue(int64_t digits, int decimals) : digits_(digits), decimals_(decimals) {
  const auto head = static_cast<double>(digits);
  const auto rest = static_cast<double>(digits - static_cast<int64_t>(head));
  const double power = kPowersOfTen[decimals];
  high_ = head / power;
  low_ = (std::fma(-high_, power, head) + rest) / power;
}

absl::StatusOr<ExactValue> ExactValue::FromDecimal(std::string_view text) {
  OPTNOISE_ASSIGN_OR_RETURN(const DecimalParts parts, SplitDecimal(text));
  uint64_t digits = 0;
  int significant = 0;
  const auto append = [&](char digit) {
    significant += significant > 0 || digit != '0' ? 1 : 0;
    digits = digits * 10 + (digit - '0');
  };
  for (const char digit : parts.whole) append(digit);
  for (const char digit : parts.fraction) append(digit);
  int decimals = -parts.exponent;
  for (; decimals < 0 && significant < kShortDigits; ++decimals) append('0');
  if (significant <= kShortDigits && decimals >= 0 && decimals <= kShortDecimals) {
    const auto size = static_cast<int64_t>(digits);
    return ExactValue(parts.negative ? -size : size, decimals);
  }
  ExactValue value(optnoise::ToRational(parts));
  if (std::isinf(value.high())) return Invalid("too large for a double");
  return value;
}

Rational ExactValue::ToRational() const {
  return long_form_ ? *long_form_ : Rational(digits_) * PowerOfTen(-decimals_);
}

std::optional<int64_t> ExactValue::ToInteger() const {
  if (long_form_) {
    using Limits = std::numeric_limits<int64_t>;
    const BigInt top = numerator(*long_form_);
    if (denominator(*long_form_) != 1 || top < Limits::min() || top > Limits::max()) return {};
    return top.convert_to<int64_t>();
  }
  int64_t whole = digits_;
  for (int i = 0; i < decimals_; ++i, whole /= 10) {
    if (whole % 10 != 0) return {};
  }
  return whole;
}

}  // namespace optnoise
