// What must hold for any bytes at all. A function returns an error only if a property is broken:
// refusing the input is not one. libFuzzer calls them, and the tests replay what it found.
#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <string_view>

#include "optnoise/lib/support/status.h"

namespace optnoise::fuzz {

absl::Status CheckTable(std::string_view bytes);
absl::Status CheckPartial(std::string_view bytes);
absl::Status CheckPublicationPlan(std::string_view text);
// Text that parses goes on to the accountant or the optimizer if `deep`, which is far slower.
absl::Status CheckEvent(std::string_view text, bool deep);
absl::Status CheckLoss(std::string_view text, bool deep);

// A hash that is the same in every run, so that an input always takes the same path.
inline uint32_t StableHash(std::string_view bytes) {
  uint32_t hash = 2166136261;  // FNV-1a
  for (const unsigned char byte : bytes) hash = (hash ^ byte) * 16777619;
  return hash ^ (hash >> 16);
}

inline bool IsClearRefusal(const absl::Status& status) {
  return absl::IsInvalidArgument(status) && !status.message().empty();
}

}  // namespace optnoise::fuzz

#define OPTNOISE_REQUIRE(...)                                                         \
  do {                                                                                \
    if (const bool holds = (__VA_ARGS__); !holds) {                                   \
      return absl::InternalError(Concat(__FILE__, ':', __LINE__, ": " #__VA_ARGS__)); \
    }                                                                                 \
  } while (false)
