#include "optnoise/lib/numbers/internal/decimal.h"

#include <charconv>
#include <cstdlib>

#include "optnoise/lib/support/status.h"

namespace optnoise::internal {
namespace {

// Room to write any double in full, while one number stays cheap to read.
constexpr size_t kMaxNumberLength = 1200;
constexpr int kMaxDecimalExponent = 2000;

std::string_view TakeDigits(std::string_view& text) {
  size_t count = 0;
  while (count < text.size() && text[count] >= '0' && text[count] <= '9') ++count;
  const std::string_view digits = text.substr(0, count);
  text.remove_prefix(count);
  return digits;
}

bool TakeCharacter(std::string_view& text, char character) {
  if (!text.starts_with(character)) return false;
  text.remove_prefix(1);
  return true;
}

bool TakeSignIsMinus(std::string_view& text) {
  return !TakeCharacter(text, '+') && TakeCharacter(text, '-');
}

}  // namespace

absl::StatusOr<DecimalParts> SplitDecimal(std::string_view text) {
  if (text.size() > kMaxNumberLength) {
    return Invalid("a number may have at most ", kMaxNumberLength, " characters");
  }
  DecimalParts parts;
  parts.negative = TakeSignIsMinus(text);
  parts.whole = TakeDigits(text);
  if (TakeCharacter(text, '.')) parts.fraction = TakeDigits(text);
  if (parts.whole.empty() && parts.fraction.empty()) return Invalid("not a finite number");
  if (TakeCharacter(text, 'e') || TakeCharacter(text, 'E')) {
    const bool negative = TakeSignIsMinus(text);
    const std::string_view digits = TakeDigits(text);
    if (digits.empty()) return Invalid("not a finite number");
    const auto read = std::from_chars(digits.data(), digits.data() + digits.size(), parts.exponent);
    if (read.ec != std::errc() || parts.exponent > kMaxDecimalExponent) {
      return Invalid("a number's exponent must be from -", kMaxDecimalExponent, " to ",
                     kMaxDecimalExponent);
    }
    if (negative) parts.exponent = -parts.exponent;
  }
  if (!text.empty()) return Invalid("not a finite number");
  parts.exponent -= static_cast<int>(parts.fraction.size());
  return parts;
}

BigInt PowerOfTen(int exponent) { return pow(BigInt(10), static_cast<unsigned>(exponent)); }

Fraction ToFraction(const DecimalParts& parts) {
  constexpr size_t kDigitsInAWord = 19;
  BigInt digits;
  for (const std::string_view run : {parts.whole, parts.fraction}) {
    for (size_t at = 0; at < run.size(); at += kDigitsInAWord) {
      uint64_t word = 0;
      uint64_t scale = 1;
      for (const char digit : run.substr(at, kDigitsInAWord)) {
        word = word * 10 + (digit - '0');
        scale *= 10;
      }
      digits = digits * scale + word;
    }
  }
  if (parts.negative) digits = -digits;
  if (parts.exponent < 0) return {digits, PowerOfTen(-parts.exponent)};
  return {digits * PowerOfTen(parts.exponent), 1};
}

}  // namespace optnoise::internal
