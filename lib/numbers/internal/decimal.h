// The grammar of a decimal number: [sign] digits [. digits] [e [sign] digits].
#pragma once

#include <absl/status/statusor.h>

#include <string_view>

#include "optnoise/lib/numbers/internal/fraction.h"

namespace optnoise::internal {

// The number is (whole and fraction, read as one integer) * 10^exponent.
struct DecimalParts {
  bool negative = false;
  std::string_view whole;
  std::string_view fraction;
  int exponent = 0;
};

absl::StatusOr<DecimalParts> SplitDecimal(std::string_view text);
Fraction ToFraction(const DecimalParts& parts);
BigInt PowerOfTen(int exponent);  // Not negative.

}  // namespace optnoise::internal
