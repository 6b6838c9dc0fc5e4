#include "optnoise/lib/numbers/exact_value.h"

#include <array>
#include <cmath>
#include <limits>

#include "optnoise/lib/numbers/internal/decimal.h"
#include "optnoise/lib/support/status.h"

namespace optnoise {
namespace {

using internal::DecimalParts;
using internal::Fraction;
using internal::PowerOfTen;
using internal::SplitDecimal;
using internal::ToFraction;

constexpr int kShortDigits = 19;    // Always fit a uint64_t.
constexpr int kShortDecimals = 22;  // 10^22 is the last power of ten that a double holds.
constexpr auto kPowersOfTen = [] {
  std::array<double, kShortDecimals + 1> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
  return powers;
}();

}  // namespace

ExactValue::ExactValue(const Rational& value)
    : ExactValue(std::make_shared<const Fraction>(Fraction::Of(value))) {}

ExactValue::ExactValue(std::shared_ptr<const Fraction> value)
    : high_(value->ToDouble(Rounding::kNearest)),
      low_(std::isinf(high_) ? 0 : (*value - Fraction::Of(high_)).ToDouble(Rounding::kNearest)),
      long_form_(std::move(value)) {}

// digits = head + rest exactly, and a double holds the remainder of head / power in any rounding
// mode. So low has just two roundings.
ExactValue::ExactValue(uint64_t digits, int decimals, bool negative)
    : digits_(digits), decimals_(decimals) {
  const auto head = static_cast<double>(digits);
  const auto rest = static_cast<double>(static_cast<int64_t>(digits - static_cast<uint64_t>(head)));
  const double power = negative ? -kPowersOfTen[decimals] : kPowersOfTen[decimals];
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
    return ExactValue(digits, decimals, parts.negative);
  }
  ExactValue value(std::make_shared<const Fraction>(ToFraction(parts)));
  if (std::isinf(value.high())) return Invalid("too large for a double");
  return value;
}

// In any rounding mode the rest is under one step of high, at most 2^52, so a double holds it.
ExactValue ExactValue::FromWhole(absl::int128 whole) {
  const absl::int128 most = absl::int128(1) << 105;
  if (whole <= -most || whole >= most) return Rational(BigInt(static_cast<__int128>(whole)));
  ExactValue value;
  value.high_ = static_cast<double>(static_cast<__int128>(whole));
  value.low_ =
      static_cast<double>(static_cast<int64_t>(whole - static_cast<__int128>(value.high_)));
  value.decimals_ = kTwoDoubles;
  return value;
}

Rational ExactValue::ToRational() const {
  if (decimals_ == kTwoDoubles)
    return BigInt(static_cast<__int128>(high_) + static_cast<int64_t>(low_));
  if (long_form_) return long_form_->Reduced();
  return {high_ < 0 ? -BigInt(digits_) : BigInt(digits_), PowerOfTen(decimals_)};
}

std::optional<int64_t> ExactValue::ToInteger() const {
  using Limits = std::numeric_limits<int64_t>;
  if (decimals_ == kTwoDoubles) return ExactValue(ToRational()).ToInteger();
  if (long_form_) {
    const BigInt whole = long_form_->top / long_form_->bottom;
    if (whole * long_form_->bottom != long_form_->top) return {};
    if (whole < Limits::min() || whole > Limits::max()) return {};
    return whole.convert_to<int64_t>();
  }
  uint64_t size = digits_;
  for (int i = 0; i < decimals_; ++i, size /= 10) {
    if (size % 10 != 0) return {};
  }
  const bool negative = high_ < 0;
  if (size > uint64_t{Limits::max()} + (negative ? 1 : 0)) return {};
  return static_cast<int64_t>(negative ? -size : size);
}

}  // namespace optnoise
