#include "optnoise/lib/tables/keys.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>

#include "optnoise/lib/numbers/internal/decimal.h"
#include "optnoise/lib/support/internal/text.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/lib/tables/internal/moment.h"

namespace optnoise {
namespace {

// Beyond this, writing the number out would make a long key of a short text.
constexpr int kMostKeyExponent = 99;

// Word processors and keyboards swap these for the plain marks. They are all that folding leaves
// of the spaces, quotes and dashes.
void UsePlainMarks(std::string& key) {
  // Each begins with one of these bytes, and most other text has none of them.
  const auto may_begin = [](uint8_t byte) {
    return byte == 0xC2 || byte == 0xCA || byte == 0xE1 || byte == 0xE2;
  };
  if (std::none_of(key.begin(), key.end(), may_begin)) return;
  absl::StrReplaceAll(
      {{"\xc2\x85", " "}, {"\u1680", " "},  {"\u2028", " "},  {"\u2029", " "},  {"\u2018", "'"},
       {"\u2019", "'"},   {"\u201a", "'"},  {"\u201b", "'"},  {"\u02bb", "'"},  {"\u02bc", "'"},
       {"\u2032", "'"},   {"\u201c", "\""}, {"\u201d", "\""}, {"\u201e", "\""}, {"\u201f", "\""},
       {"\u2010", "-"},   {"\u2012", "-"},  {"\u2013", "-"},  {"\u2014", "-"},  {"\u2015", "-"},
       {"\u2212", "-"}},
      &key);
}

void TidySpacing(std::string& key) {
  bool is_tidy = !key.ends_with(' ');
  uint8_t last = ' ';
  for (const uint8_t byte : key) {
    is_tidy &= byte > ' ' || (byte == ' ' && last != ' ');
    last = byte;
  }
  if (is_tidy) return;
  std::replace_if(key.begin(), key.end(), absl::ascii_isspace, ' ');
  std::erase_if(key, [](uint8_t byte) { return byte < ' '; });
  absl::RemoveExtraAsciiWhitespace(&key);
}

std::string SpellNumber(const internal::DecimalParts& parts) {
  std::string digits = Concat(parts.whole, parts.fraction);
  digits.erase(0, digits.find_first_not_of('0'));
  if (digits.empty()) return "0";
  int exponent = parts.exponent;
  for (; exponent < 0 && digits.back() == '0'; ++exponent) digits.pop_back();
  digits += exponent < 0 ? Concat('e', exponent) : std::string(exponent, '0');
  return parts.negative ? '-' + digits : digits;
}

// Programs write an exponent with a sign or after a point, as in 1e+05 and 1.0E5. Without either,
// "0e8" and "12e3" are what random hexadecimal identifiers look like now and then.
bool MayBeNumber(std::string_view key) {
  const auto in_number = [](char c) { return (c >= '+' && c <= '9') || c == 'e'; };
  if (!std::all_of(key.begin(), key.end(), in_number)) return false;
  return key.find('e') == key.npos || key.find_first_of("+-.") != key.npos;
}

}  // namespace

absl::StatusOr<PersonKeys> ParsePersonKeys(std::string_view name) {
  if (name == "checked") return PersonKeys::kChecked;
  if (name == "exact") return PersonKeys::kExact;
  if (name == "merged") return PersonKeys::kMerged;
  return Invalid("person keys must be checked, exact or merged, not '", name, "'");
}

std::string CanonicalKey(std::string_view text) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  if (!text.starts_with('0') && std::all_of(text.begin(), text.end(), is_digit)) {
    return std::string(text);
  }
  std::string key = internal::FoldText(text);
  if (!internal::IsAscii(key)) UsePlainMarks(key);
  TidySpacing(key);
  if (const std::optional<internal::Moment> moment = internal::Moment::Parse(key)) {
    return moment->Key();
  }
  if (!MayBeNumber(key)) return key;
  const absl::StatusOr<internal::DecimalParts> number = internal::SplitDecimal(key);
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
  return std::find(kMarks.begin(), kMarks.end(), internal::TrimSpaces(text)) != kMarks.end();
}

}  // namespace optnoise
