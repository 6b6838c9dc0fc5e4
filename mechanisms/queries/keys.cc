#include "optnoise/mechanisms/queries/keys.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <boost/locale/utf.hpp>
#include <boost/spirit/home/support/char_encoding/unicode/query.hpp>
#include <cstdlib>
#include <iterator>
#include <utility>

#include "optnoise/lib/numbers/internal/decimal.h"
#include "optnoise/lib/support/status.h"

namespace optnoise {
namespace {

// Beyond this, "12e345" is far more likely a hexadecimal identifier than a number.
constexpr int kMostKeyExponent = 99;

bool IsVisibleAscii(uint32_t point) { return point > ' ' && point <= '~'; }

std::string FoldCharacters(std::string_view text) {
  if (std::all_of(text.begin(), text.end(), [](uint8_t byte) { return IsVisibleAscii(byte); })) {
    return absl::AsciiStrToLower({text.data(), text.size()});
  }
  namespace unicode = boost::spirit::ucd;
  using Utf8 = boost::locale::utf::utf_traits<char>;
  std::string key;
  bool space_due = false;
  for (auto next = text.begin(); next != text.end();) {
    const auto start = next;
    const uint32_t point = Utf8::decode(next, text.end());
    const bool valid = boost::locale::utf::is_valid_codepoint(point);
    const bool plain = IsVisibleAscii(point);
    if (valid && !plain) {
      if (unicode::is_white_space(point)) {
        space_due = !key.empty();
        continue;
      }
      if (point < ' ' || unicode::is_default_ignorable_code_point(point)) continue;
    }
    if (std::exchange(space_due, false)) key += ' ';
    if (plain || !valid) {
      key += absl::ascii_tolower(*start);
      next = start + 1;
    } else {
      // Through upper case, because some letters have two small forms.
      Utf8::encode(unicode::to_lowercase(unicode::to_uppercase(point)), std::back_inserter(key));
    }
  }
  return key;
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
  std::string key = FoldCharacters(text);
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
  const absl::string_view trimmed = absl::StripAsciiWhitespace({text.data(), text.size()});
  return std::find(kMarks.begin(), kMarks.end(),
                   std::string_view(trimmed.data(), trimmed.size())) != kMarks.end();
}

}  // namespace optnoise
