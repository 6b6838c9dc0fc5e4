// Dates and times in keys.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace optnoise::internal {

// A date, or a date and a time. A date is its own midnight.
struct Moment {
  // Year first, as in "2024-01-05", "2024/1/5" or "2024-01-05T10:30:00.5+01:00".
  static std::optional<Moment> Parse(std::string_view text);

  // The same for every way to write the moment, and read back by Parse.
  std::string Key() const;
  bool is_date() const;
  // NOLINTNEXTLINE(modernize-use-nullptr): it takes an ordering's 0 for a pointer.
  auto operator<=>(const Moment&) const = default;

  bool zoned = false;   // Then the time is in UTC. It equals no time that lacks a zone.
  int64_t seconds = 0;  // From the start of 1970.
  int32_t nanoseconds = 0;
};

// Whether the text begins like "05/01/2024" or "5.1.24", which people read in two or three ways.
bool IsAmbiguousDate(std::string_view text);

}  // namespace optnoise::internal
