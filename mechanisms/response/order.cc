#include "optnoise/mechanisms/response/order.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include "optnoise/lib/random/bit_source.h"
#include "optnoise/lib/support/status.h"

namespace optnoise {

// Fisher and Yates's shuffle. The high half of word * bound is uniform below the bound, once the
// words whose low half is below 2^64 mod bound are rejected (Lemire).
absl::StatusOr<std::vector<size_t>> RandomOrder(size_t count) {
  BitSource& bits = SecureBits();
  std::array<uint64_t, 512> words{};
  std::vector<size_t> order(count);
  for (size_t next = 0; next < count; ++next) {
    if (next % words.size() == 0) {
      OPTNOISE_RETURN_IF_ERROR(bits.Fill({words.data(), std::min(words.size(), count - next)}));
    }
    const uint64_t bound = next + 1;
    const __uint128_t product = __uint128_t{words[next % words.size()]} * bound;
    const auto low = static_cast<uint64_t>(product);
    auto place = static_cast<uint64_t>(product >> 64);
    if (low < bound && low < -bound % bound) {
      OPTNOISE_RETURN_IF_ERROR(bits.UniformBelow(bound, place));
    }
    order[next] = order[place];
    order[place] = next;
  }
  return order;
}

}  // namespace optnoise
