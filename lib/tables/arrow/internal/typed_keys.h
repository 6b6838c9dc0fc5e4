// The keys of Arrow's values. Each is the text that Python's str gives for the same value, so a
// table has the same keys in every container.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "optnoise/lib/tables/arrow/internal/arrow_type.h"

namespace optnoise::internal {

// Of a date, a time of day, a timestamp or a duration, cut down to the microsecond. A timestamp at
// midnight with no zone is its date, since pandas keeps dates so.
absl::StatusOr<std::string> TimeKey(const ArrowType& type, int64_t ticks);

// `bytes` is an integer in two's complement, lowest byte first. The key has no trailing zeros,
// since Arrow pads every decimal to the longest in its column.
std::string DecimalKey(std::string_view bytes, int scale);

std::string UuidKey(std::string_view bytes);

}  // namespace optnoise::internal
