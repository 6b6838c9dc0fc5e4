#include "optnoise/mechanisms/queries/keys.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "optnoise/lib/numbers/internal/decimal.h"
#include "optnoise/lib/support/internal/text.h"
#include "optnoise/lib/support/status.h"

namespace optnoise {
namespace {

using internal::DecimalParts;
using internal::FoldText;
using internal::IsAscii;
using internal::SplitDecimal;
using internal::TrimSpaces;

// Beyond this, "12e345" is far more likely a hexadecimal identifier than a number.
constexpr int kMostKeyExponent = 99;

bool IsSpaceOrControl(uint8_t byte) { return byte <= ' '; }

void TidySpacing(std::string& key) {
  // The only spaces that folding does not turn into ASCII.
  if (!IsAscii(key)) {
    absl::StrReplaceAll({{"\xc2\x85", " "}, {"\u1680", " "}, {"\u2028", " "}, {"\u2029", " "}},
                        &key);
  }
  if (std::none_of(key.begin(), key.end(), IsSpaceOrControl)) return;
  std::replace_if(key.begin(), key.end(), absl::ascii_isspace, ' ');
  std::erase_if(key, [](uint8_t byte) { return byte < ' '; });
  absl::RemoveExtraAsciiWhitespace(&key);
}

std::string SpellNumber(const DecimalParts& parts) {
  std::string digits = Concat(parts.whole, parts.fraction);
  digits.erase(0, digits.find_first_not_of('0'));
  if (digits.empty()) return "0";
  int exponent = parts.exponent;
  for (; exponent < 0 && digits.back() == '0'; ++exponent) digits.pop_back();
  digits += exponent < 0 ? Concat('e', exponent) : std::string(exponent, '0');
  return parts.negative ? '-' + digits : digits;
}

}  // namespace

std::string CanonicalKey(std::string_view text) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  if (!text.starts_with('0') && std::all_of(text.begin(), text.end(), is_digit)) {
    return std::string(text);
  }
  std::string key = FoldText(text);
  TidySpacing(key);
  const auto in_number = [](char c) { return (c >= '+' && c <= '9') || c == 'e'; };
  if (!std::all_of(key.begin(), key.end(), in_number)) return key;
  const absl::StatusOr<DecimalParts> number = SplitDecimal(key);
  if (!number.ok() ||
      std::abs(number->exponent + std::ssize(number->fraction)) > kMostKeyExponent) {
    return key;
  }
  return SpellNumber(*number);
}

bool IsMissingKey(std::string_view text) {
  // Case matters here: Na, Nan and Null are people's names.
  static constexpr std::array<std::string_view, 12> kMarks = {
      "", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "None", "\\N"};
  return std::find(kMarks.begin(), kMarks.end(), TrimSpaces(text)) != kMarks.end();
}

}  // namespace optnoise
