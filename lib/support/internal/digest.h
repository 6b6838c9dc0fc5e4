// SHA-256, for telling damaged stored bytes from whole ones. It has no key, so it stops no forger.
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <string_view>
#include <vector>

namespace optnoise::internal {

inline constexpr size_t kDigestSize = 32;

// The digest of the fields, each preceded by its length so that no two lists read alike.
absl::StatusOr<std::string> Digest(const std::vector<std::string_view>& fields);

}  // namespace optnoise::internal
