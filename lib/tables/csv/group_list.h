// Reads a public list of groups from a CSV file.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <string>
#include <vector>

namespace optnoise {

inline constexpr int64_t kMostGroupListBytes = int64_t{1} << 30;

// Each row of the file, as its values of `columns` in that order. "-" is standard input.
//
// The header must name those columns, or else a list without one would lose its first group. It may
// name no others: such a file is probably the private table, whose groups would all be published.
absl::StatusOr<std::vector<std::vector<std::string>>> ReadGroupList(
    const std::string& path, const std::vector<std::string>& columns);

}  // namespace optnoise
