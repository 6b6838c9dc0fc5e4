#include "optnoise/lib/random/bit_source.h"

#include "optnoise/lib/support/status.h"

namespace optnoise {

// Lemire's method: the high half of word * bound is uniform once the 2^64 mod bound products with
// the smallest low halves are rejected.
absl::Status BitSource::UniformBelow(uint64_t bound, uint64_t& result) {
  while (true) {
    uint64_t word = 0;
    OPTNOISE_RETURN_IF_ERROR(Fill({&word, 1}));
    const __uint128_t product = static_cast<__uint128_t>(word) * bound;
    const auto low = static_cast<uint64_t>(product);
    if (low >= bound || low >= -bound % bound) {
      result = static_cast<uint64_t>(product >> 64);
      return absl::OkStatus();
    }
  }
}

}  // namespace optnoise
