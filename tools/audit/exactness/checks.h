// The two halves of the long exactness run. Each prints a table, and fails if any output differs.
#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <string_view>

namespace optnoise {

// Checks each family, or the one named, until the filter has given this many results, counted over
// all SIMD targets.
absl::Status CheckFilters(int64_t results, std::string_view only_family, uint64_t seed);

// Makes and runs each public mechanism under every floating-point setting that a host can choose.
absl::Status CheckHostSettings(uint64_t seed);

}  // namespace optnoise
