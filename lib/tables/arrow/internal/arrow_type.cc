#include "optnoise/lib/tables/arrow/internal/arrow_type.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "optnoise/lib/support/status.h"
#include "optnoise/lib/tables/internal/moment.h"

namespace optnoise::internal {
namespace {

constexpr int kMostDecimalScale = 1000;

// Metadata is a count of pairs, and then each key and each value after its length.
std::string_view ExtensionName(const char* metadata) {
  const auto take_count = [&] {
    int32_t count = 0;
    std::memcpy(&count, metadata, sizeof count);
    metadata += sizeof count;
    return count;
  };
  const auto take_text = [&] {
    const int32_t size = take_count();
    metadata += size;
    return std::string_view(metadata - size, size);
  };
  for (int32_t pairs = metadata == nullptr ? 0 : take_count(); pairs > 0; --pairs) {
    const std::string_view key = take_text();
    const std::string_view value = take_text();
    if (key == "ARROW:extension:name") return value;
  }
  return "";
}

// A zone decides only how a time is written, so UTC serves for one that this machine lacks.
absl::TimeZone FindZone(const std::string& name) {
  if (const std::optional<Moment> midnight = Moment::Parse("1970-01-01 00:00" + name)) {
    return absl::FixedTimeZone(static_cast<int>(-midnight->seconds));
  }
  const auto in_name = [](char c) { return absl::ascii_isalnum(c) || std::strchr("/_+-", c); };
  absl::TimeZone zone;
  // Abseil would open any path.
  if (absl::ascii_isupper(name[0]) && std::all_of(name.begin(), name.end(), in_name)) {
    absl::LoadTimeZone(name, &zone);
  }
  return zone;
}

std::optional<ArrowType> ParseTime(std::string_view format) {
  if (format == "tdD") return ArrowType{ArrowKind::kDate, 4};
  const size_t unit = std::string_view("smun").find(format[2]);
  if (unit == std::string_view::npos) return std::nullopt;
  ArrowType type = {.bytes = 8, .ticks_per_second = 1};
  for (size_t step = 0; step < unit; ++step) type.ticks_per_second *= 1000;
  switch (format[1]) {
    case 'd':
      type.kind = ArrowKind::kDate;
      return type;
    case 't':
      type.kind = ArrowKind::kTimeOfDay;
      type.bytes = unit < 2 ? 4 : 8;
      return type;
    case 'D':
      type.kind = ArrowKind::kDuration;
      return type;
    case 's':
      type.kind = ArrowKind::kTimestamp;
      if (format.size() > 4) type.zone = FindZone(std::string(format.substr(4)));
      return type;
    default:
      return std::nullopt;
  }
}

// "precision,scale" or "precision,scale,bits".
std::optional<ArrowType> ParseDecimal(std::string_view text) {
  const std::vector<std::string> parts = absl::StrSplit(std::string(text), ',');
  int scale = 0;
  int bits = 128;
  if (parts.size() < 2 || !absl::SimpleAtoi(parts[1], &scale) || scale < -kMostDecimalScale ||
      scale > kMostDecimalScale || (parts.size() > 2 && !absl::SimpleAtoi(parts[2], &bits)) ||
      (bits != 32 && bits != 64 && bits != 128 && bits != 256)) {
    return std::nullopt;
  }
  return ArrowType{ArrowKind::kDecimal, bits / 8, scale};
}

std::optional<ArrowType> ParseFormat(std::string_view format, std::string_view extension) {
  if (format == "c" && extension == "arrow.bool8") return ArrowType{ArrowKind::kBoolean, 1};
  if (format == "w:16" && extension == "arrow.uuid") return ArrowType{ArrowKind::kUuid, 16};
  if (format.size() == 1) {
    const auto place = [&](std::string_view letters) { return letters.find(format[0]); };
    if (place("csil") < 4) return ArrowType{ArrowKind::kSigned, 1 << place("csil")};
    if (place("CSIL") < 4) return ArrowType{ArrowKind::kUnsigned, 1 << place("CSIL")};
    if (place("efg") < 3) return ArrowType{ArrowKind::kFloat, 2 << place("efg")};
    if (place("uzUZ") < 4) return ArrowType{ArrowKind::kText, place("uzUZ") < 2 ? 4 : 8};
  }
  if (format == "n") return ArrowType{ArrowKind::kNull};
  if (format == "b") return ArrowType{ArrowKind::kBoolean};
  if (format == "vu" || format == "vz") return ArrowType{ArrowKind::kTextView, 16};
  if (format == "_pli128") return ArrowType{ArrowKind::kDecimal, 16};  // Polars' Int128.
  if (format.starts_with("d:")) return ParseDecimal(format.substr(2));
  if (format.starts_with('t') && format.size() >= 3) return ParseTime(format);
  // An unknown extension may keep an address in such bytes, which would give one person many keys.
  if (int bytes = 0; format.starts_with("w:") && extension.empty() &&
                     absl::SimpleAtoi(std::string(format.substr(2)), &bytes) && bytes >= 0) {
    return ArrowType{ArrowKind::kFixedText, bytes};
  }
  return std::nullopt;
}

}  // namespace

absl::StatusOr<ArrowType> ArrowType::Parse(const ArrowSchema& schema) {
  const std::string_view format = schema.format;
  if (format.starts_with('+')) {
    return Invalid("a column must hold single values, not lists, maps or structs");
  }
  const std::optional<ArrowType> type = ParseFormat(format, ExtensionName(schema.metadata));
  if (type) return *type;
  return Invalid("a column must hold text, numbers, dates, times or UUIDs, not the Arrow type '",
                 format, "'");
}

KeyType ArrowType::key_type() const {
  switch (kind) {
    case ArrowKind::kBoolean:
      return KeyType::kBoolean;
    case ArrowKind::kSigned:
    case ArrowKind::kUnsigned:
      return KeyType::kInteger;
    case ArrowKind::kFloat:
    case ArrowKind::kDecimal:
      return KeyType::kReal;
    case ArrowKind::kDate:
      return KeyType::kDate;
    case ArrowKind::kTimestamp:
      return zone ? KeyType::kZonedTime : KeyType::kTime;
    default:
      return KeyType::kText;
  }
}

int64_t ArrowType::least_buffers() const {
  if (kind == ArrowKind::kNull) return 0;
  return kind == ArrowKind::kText || kind == ArrowKind::kTextView ? 3 : 2;
}

}  // namespace optnoise::internal
