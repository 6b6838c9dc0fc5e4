#include "optnoise/lib/tables/internal/moment.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <chrono>

namespace optnoise::internal {
namespace {

constexpr int64_t kSecondsInDay = 86'400;

// Takes pieces from the front of a text.
class MomentScanner {
 public:
  explicit MomentScanner(std::string_view text) : rest_(text) {}

  bool done() const { return rest_.empty(); }
  size_t digits_ahead() const {
    size_t count = 0;
    while (count < rest_.size() && absl::ascii_isdigit(rest_[count])) ++count;
    return count;
  }
  bool Digits(size_t least, size_t most, int& number) {
    const size_t count = std::min(digits_ahead(), most);
    if (count < least) return false;
    number = 0;
    for (const char digit : rest_.substr(0, count)) number = number * 10 + (digit - '0');
    rest_.remove_prefix(count);
    return true;
  }
  // The mark that was taken, or 0.
  char Mark(std::string_view marks) {
    if (done() || marks.find(rest_[0]) == marks.npos) return 0;
    const char mark = rest_[0];
    rest_.remove_prefix(1);
    return mark;
  }
  bool Word(std::string_view small_letters) {
    if (rest_.size() < small_letters.size()) return false;
    for (size_t i = 0; i < small_letters.size(); ++i) {
      if (absl::ascii_tolower(rest_[i]) != small_letters[i]) return false;
    }
    rest_.remove_prefix(small_letters.size());
    return true;
  }

 private:
  std::string_view rest_;
};

bool ScanDate(MomentScanner& text, Moment& moment) {
  int year = 0;
  int month = 0;
  int day = 0;
  if (!text.Digits(4, 4, year)) return false;
  const char mark = text.Mark("-/");
  if (mark == 0 || !text.Digits(1, 2, month) || text.Mark("-/") != mark ||
      !text.Digits(1, 2, day)) {
    return false;
  }
  const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
  if (!date.ok()) return false;
  moment.seconds = std::chrono::sys_days(date).time_since_epoch().count() * kSecondsInDay;
  return true;
}

bool ScanTime(MomentScanner& text, Moment& moment) {
  int hour = 0;
  int minute = 0;
  int second = 0;
  if (text.Mark("Tt ") == 0 || !text.Digits(1, 2, hour) || text.Mark(":") == 0 ||
      !text.Digits(2, 2, minute)) {
    return false;
  }
  if (text.Mark(":") != 0) {
    if (!text.Digits(2, 2, second)) return false;
    if (text.Mark(".") != 0) {
      const size_t places = text.digits_ahead();
      if (!text.Digits(1, 9, moment.nanoseconds)) return false;
      for (size_t place = places; place < 9; ++place) moment.nanoseconds *= 10;
    }
  }
  moment.seconds += hour * 3600 + minute * 60 + second;
  return hour < 24 && minute < 60 && second < 60;
}

bool ScanZone(MomentScanner& text, Moment& moment) {
  moment.zoned = true;
  text.Mark(" ");
  if (text.Word("z") || text.Word("utc")) return true;
  const char sign = text.Mark("+-");
  int offset = 0;
  for (const int unit : {3600, 60, 1}) {
    int count = 0;
    if (!text.Digits(2, 2, count)) return false;
    offset += count * unit;
    if (text.done()) break;
    text.Mark(":");
  }
  moment.seconds += sign == '-' ? offset : -offset;
  return sign != 0;
}

}  // namespace

std::optional<Moment> Moment::Parse(std::string_view text) {
  MomentScanner scanner(text);
  Moment moment;
  if (!ScanDate(scanner, moment)) return std::nullopt;
  if (!scanner.done() && !ScanTime(scanner, moment)) return std::nullopt;
  if (!scanner.done() && !ScanZone(scanner, moment)) return std::nullopt;
  if (!scanner.done()) return std::nullopt;
  return moment;
}

bool Moment::is_date() const { return !zoned && seconds % kSecondsInDay == 0 && nanoseconds == 0; }

std::string Moment::Key() const {
  const std::chrono::sys_seconds time{std::chrono::seconds(seconds)};
  const auto midnight = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(midnight);
  std::string key =
      absl::StrFormat("%04d-%02u-%02u", static_cast<int>(date.year()),
                      static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
  if (is_date()) return key;
  const int64_t second = (time - midnight).count();
  absl::StrAppendFormat(&key, " %02d:%02d:%02d", second / 3600, second / 60 % 60, second % 60);
  if (nanoseconds != 0) absl::StrAppendFormat(&key, ".%09d", nanoseconds);
  return zoned ? key + 'z' : key;
}

bool IsAmbiguousDate(std::string_view text) {
  MomentScanner scanner(text);
  int field = 0;
  if (!scanner.Digits(1, 2, field)) return false;
  const char mark = scanner.Mark("-/.");
  if (mark == 0 || !scanner.Digits(1, 2, field) || scanner.Mark("-/.") != mark) return false;
  const size_t year_digits = scanner.digits_ahead();
  return (year_digits == 2 || year_digits == 4) && scanner.Digits(2, 4, field) &&
         (scanner.done() || scanner.Mark("Tt ,") != 0);
}

}  // namespace optnoise::internal
