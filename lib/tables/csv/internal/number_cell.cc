#include "optnoise/lib/tables/csv/internal/number_cell.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <charconv>
#include <iterator>

#include "optnoise/lib/numbers/exact_value.h"
#include "optnoise/lib/numbers/internal/decimal.h"
#include "optnoise/lib/support/internal/text.h"

namespace optnoise::internal {
namespace {

using internal::SplitDecimal;

constexpr size_t kSurelyFiniteLength = 300;
constexpr size_t kNowhere = std::string_view::npos;

bool IsDigit(char character) { return character >= '0' && character <= '9'; }

// Digits in groups with one kind of mark between them: 1,234,567, or 12,34,567 as in India.
bool IsGrouped(std::string_view whole, char decimal_mark) {
  const size_t first = whole.find_first_not_of("0123456789");
  if (first == 0 || first > 3 || whole[0] == '0') return false;
  const char mark = whole[first];
  if (mark == decimal_mark || std::string_view(",. '").find(mark) == kNowhere) return false;
  size_t run = 0;
  for (const char character : whole.substr(first + 1)) {
    if (IsDigit(character)) {
      ++run;
    } else if (character == mark && (run == 3 || (run == 2 && mark == ','))) {
      run = 0;
    } else {
      return false;
    }
  }
  return run == 3;
}

// The unsigned number with a decimal point and no grouping, or nothing if it is not one.
std::string WithPoint(std::string_view size, char decimal_mark) {
  const size_t whole_end =
      std::min({size.find(decimal_mark), size.find_first_of("eE"), size.size()});
  const std::string_view whole = size.substr(0, whole_end);
  if (!std::all_of(whole.begin(), whole.end(), IsDigit) &&
      (!IsGrouped(whole, decimal_mark) || size.find_first_of("eE") != kNowhere)) {
    return "";
  }
  std::string plain;
  std::copy_if(whole.begin(), whole.end(), std::back_inserter(plain), IsDigit);
  plain += size.substr(whole_end);
  if (whole_end < size.size() && size[whole_end] == decimal_mark) {
    plain[plain.size() - (size.size() - whole_end)] = '.';
  }
  return SplitDecimal(plain).ok() ? plain : "";
}

// Whether the text has the form of an unsigned number, whatever its length and exponent.
bool HasNumberForm(std::string_view size) {
  double unused = 0;
  const char* const end = size.data() + size.size();
  return !size.empty() && (IsDigit(size[0]) || size[0] == '.') &&
         std::from_chars(size.data(), end, unused).ptr == end;
}

NumberKind KindOfWord(std::string word, bool negative) {
  absl::AsciiStrToLower(&word);
  if (word == "inf" || word == "infinity" || word == "∞") {
    return negative ? NumberKind::kNegativeInfinity : NumberKind::kInfinity;
  }
  const bool missing =
      word == "nan" || word == "na" || word == "n/a" || word == "#n/a" || word == "null";
  return missing ? NumberKind::kNaN : NumberKind::kText;
}

NumberCell CheckRange(std::string_view decimal) {
  if (ExactValue::FromDecimal(decimal).ok()) return {NumberKind::kNumber, decimal};
  return {decimal[0] == '-' ? NumberKind::kNegativeInfinity : NumberKind::kInfinity};
}

NumberCell ReadUnusualNumber(std::string_view cell, DecimalMark mark, std::string& scratch) {
  std::string size(cell);
  if (std::any_of(size.begin(), size.end(), [](char byte) { return (byte & 0x80) != 0; })) {
    absl::StrReplaceAll(
        {{"\u00a0", " "}, {"\u202f", " "}, {"\u2009", " "}, {"\u2019", "'"}, {"\u2212", "-"}},
        &size);
  }
  absl::StripAsciiWhitespace(&size);
  if (size.empty()) return {NumberKind::kEmpty};
  const bool negative = size[0] == '-';
  if (negative || size[0] == '+') size.erase(0, 1);

  const std::string by_point = WithPoint(size, '.');
  const std::string by_comma = WithPoint(size, ',');
  if (by_point.empty() && by_comma.empty()) {
    return {HasNumberForm(size) ? NumberKind::kPastLimit : KindOfWord(size, negative)};
  }
  const bool has_point = size.find('.') != kNowhere;
  if (mark == DecimalMark::kUsuallyPoint) {
    mark = has_point ? DecimalMark::kPoint : DecimalMark::kEither;
  }
  if (mark == DecimalMark::kEither) {
    if (!by_point.empty() && !by_comma.empty() && by_point != by_comma) {
      return {NumberKind::kAmbiguous};
    }
    mark = by_point.empty() ? DecimalMark::kComma : DecimalMark::kPoint;
  }
  const std::string& plain = mark == DecimalMark::kPoint ? by_point : by_comma;
  if (plain.empty()) return {NumberKind::kOtherMark};
  scratch.assign(negative ? "-" : "").append(plain);
  return CheckRange(scratch);
}

}  // namespace

// Nearly every cell is digits with at most one mark and an exponent, and is settled here.
NumberCell ReadNumberCell(std::string_view cell, DecimalMark mark, std::string& scratch) {
  const size_t start = cell.starts_with('-') ? 1 : 0;
  size_t end = start;
  const auto skip_digits = [&] {
    const size_t from = end;
    while (end < cell.size() && IsDigit(cell[end])) ++end;
    return end - from;
  };
  const size_t whole_digits = skip_digits();
  if (whole_digits == 0 || cell.size() > kSurelyFiniteLength) {
    return ReadUnusualNumber(cell, mark, scratch);
  }
  if (end == cell.size()) return {NumberKind::kNumber, cell};

  const size_t mark_at = end;
  const char found = cell[mark_at];
  if (found == '.' || found == ',') {
    ++end;
    const bool may_group = skip_digits() == 3 && whole_digits <= 3 && cell[start] != '0';
    const bool declared = found == ','
                              ? mark == DecimalMark::kComma
                              : mark == DecimalMark::kPoint || mark == DecimalMark::kUsuallyPoint;
    const bool open = mark == DecimalMark::kEither || mark == DecimalMark::kUsuallyPoint;
    if (!declared && (may_group || !open)) return ReadUnusualNumber(cell, mark, scratch);
  }
  std::string_view decimal = cell;
  if (found == ',') {
    scratch = cell;
    scratch[mark_at] = '.';
    decimal = scratch;
  }
  if (end == cell.size()) return {NumberKind::kNumber, decimal};
  if ((cell[end] == 'e' || cell[end] == 'E') && SplitDecimal(decimal).ok()) {
    return CheckRange(decimal);
  }
  return ReadUnusualNumber(cell, mark, scratch);
}

double NearestDouble(std::string_view decimal) {
  double value = 0;
  if (std::from_chars(decimal.data(), decimal.data() + decimal.size(), value).ec == std::errc()) {
    return value;
  }
  return ParseDouble(decimal, Rounding::kNearest).value_or(0);  // It underflows.
}

std::string NumberProblem(std::string_view cell, NumberKind kind, DecimalMark mark) {
  switch (kind) {
    case NumberKind::kEmpty:
      return "the cell is empty, where a number is needed";
    case NumberKind::kNaN:
      return "the value is missing or not a number";
    case NumberKind::kInfinity:
    case NumberKind::kNegativeInfinity:
      return "the value is infinite, or too large for a double";
    case NumberKind::kAmbiguous:
      return "the number is ambiguous, since its mark could start decimals or group thousands; "
             "pass --decimal point or --decimal comma";
    case NumberKind::kOtherMark:
      return mark == DecimalMark::kComma
                 ? "the number has a decimal point, but --decimal is comma"
                 : "the number is written for a decimal comma; pass --decimal comma if the whole "
                   "file is";
    case NumberKind::kPastLimit:
      return std::string(SplitDecimal(TrimSpaces(cell)).status().message());
    case NumberKind::kNumber:
    case NumberKind::kText:
      break;
  }
  if (!IsUtf8(cell)) return std::string(kNotUtf8Cell);
  return "the cell is not a number (remove any unit, currency or percent sign)";
}

}  // namespace optnoise::internal
