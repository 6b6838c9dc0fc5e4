#include "optnoise/lib/tables/arrow/internal/typed_keys.h"

#include <absl/strings/escaping.h>
#include <absl/time/civil_time.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "optnoise/lib/support/status.h"
#include "optnoise/lib/tables/column_source.h"

namespace optnoise::internal {
namespace {

constexpr int64_t kDaySeconds = 86'400;

// The quotient rounded down, and a remainder that is not negative.
std::pair<int64_t, int64_t> DivideDown(int64_t number, int64_t divisor) {
  const int64_t rest = number % divisor;
  return {number / divisor - (rest < 0 ? 1 : 0), rest < 0 ? rest + divisor : rest};
}

void AppendDigits(std::string& text, int64_t number, size_t places) {
  text.append(places, '0');
  for (size_t at = text.size(); number > 0; number /= 10)
    text[--at] = static_cast<char>('0' + number % 10);
}

void AppendClock(std::string& text, int64_t second_of_day, int64_t microseconds) {
  AppendDigits(text, second_of_day / 3600, 2);
  AppendDigits(text += ':', second_of_day / 60 % 60, 2);
  AppendDigits(text += ':', second_of_day % 60, 2);
  if (microseconds != 0) AppendDigits(text += '.', microseconds, 6);
}

absl::StatusOr<std::string> DateKey(int64_t days) {
  constexpr int64_t kFirstDay = -719'162;  // 0001-01-01
  constexpr int64_t kLastDay = 2'932'896;  // 9999-12-31
  if (days < kFirstDay || days > kLastDay) return Invalid(kYearRangeCause);
  const absl::CivilDay day = absl::CivilDay(1970) + days;
  std::string key;
  AppendDigits(key, day.year(), 4);
  AppendDigits(key += '-', day.month(), 2);
  AppendDigits(key += '-', day.day(), 2);
  return key;
}

absl::StatusOr<std::string> TimestampKey(const ArrowType& type, int64_t seconds,
                                         int64_t microseconds) {
  constexpr int64_t kFarOutOfRange = int64_t{1} << 40;  // Adding an offset cannot overflow.
  seconds = std::clamp(seconds, -kFarOutOfRange, kFarOutOfRange);
  const int offset = type.zone ? type.zone->At(absl::FromUnixSeconds(seconds)).offset : 0;
  const auto [days, second_of_day] = DivideDown(seconds + offset, kDaySeconds);
  OPTNOISE_ASSIGN_OR_RETURN(std::string key, DateKey(days));
  if (!type.zone && second_of_day == 0 && microseconds == 0) return key;
  AppendClock(key += ' ', second_of_day, microseconds);
  if (!type.zone) return key;
  AppendClock(key += offset < 0 ? '-' : '+', std::abs(offset), 0);
  if (offset % 60 == 0) key.resize(key.size() - 3);
  return key;
}

}  // namespace

absl::StatusOr<std::string> TimeKey(const ArrowType& type, int64_t ticks) {
  if (type.ticks_per_second == 0) return DateKey(ticks);
  const auto [seconds, rest] = DivideDown(ticks, type.ticks_per_second);
  const int64_t microseconds = rest * 1'000'000 / type.ticks_per_second;
  if (type.kind == ArrowKind::kTimestamp) return TimestampKey(type, seconds, microseconds);
  const auto [days, second_of_day] = DivideDown(seconds, kDaySeconds);
  if (type.kind == ArrowKind::kDate) return DateKey(days);
  std::string clock;
  AppendClock(clock, second_of_day, microseconds);
  if (type.kind == ArrowKind::kTimeOfDay) {
    if (days != 0) return Invalid("a time of day must be within 24 hours");
    return clock;
  }
  if (std::abs(days) > kMostDurationDays) return Invalid(kDurationRangeCause);
  if (clock[0] == '0') clock.erase(0, 1);
  return days == 0 ? clock : Concat(days, std::abs(days) == 1 ? " day, " : " days, ", clock);
}

std::string DecimalKey(std::string_view bytes, int scale) {
  std::array<uint32_t, 8> limbs{};
  std::memcpy(limbs.data(), bytes.data(), bytes.size());
  size_t count = bytes.size() / sizeof(uint32_t);
  const bool negative = (bytes.back() & 0x80) != 0;
  for (uint64_t i = 0, carry = 1; negative && i < count; ++i, carry >>= 32) {
    carry += static_cast<uint32_t>(~limbs[i]);
    limbs[i] = static_cast<uint32_t>(carry);
  }
  std::string digits;  // Lowest first.
  while (count > 0) {
    if (limbs[count - 1] == 0) {
      --count;
      continue;
    }
    uint64_t rest = 0;
    for (size_t i = count; i-- > 0; rest %= 10) {
      rest = rest << 32 | limbs[i];
      limbs[i] = static_cast<uint32_t>(rest / 10);
    }
    digits += static_cast<char>('0' + rest);
  }
  if (digits.empty()) return "0";
  const int zeros = std::min(scale, static_cast<int>(digits.find_first_not_of('0')));
  digits.replace(0, std::max(zeros, 0), std::max(-zeros, 0), '0');
  if (const size_t places = scale - zeros; places > 0) {
    if (digits.size() <= places) digits.resize(places + 1, '0');
    digits.insert(places, 1, '.');
  }
  if (negative) digits += '-';
  return {digits.rbegin(), digits.rend()};
}

std::string UuidKey(std::string_view bytes) {
  std::string key = absl::BytesToHexString({bytes.data(), bytes.size()});
  for (const size_t dash : {8, 13, 18, 23}) key.insert(dash, 1, '-');
  return key;
}

}  // namespace optnoise::internal
