// Filtered draws of one transform, waiting for values. Noise does not depend on the value that it
// is added to, so drawing it early lets single calls use the SIMD code too.
#pragma once

#include <absl/status/status.h>

#include <array>
#include <cstdint>
#include <memory>

#include "optnoise/lib/random/bit_source.h"
#include "optnoise/lib/random/internal/secret_memory.h"
#include "optnoise/lib/sampling/internal/fallback.h"
#include "optnoise/lib/sampling/internal/rounding.h"
#include "optnoise/lib/sampling/internal/transform.h"
#include "optnoise/lib/support/internal/per_thread.h"

namespace optnoise::internal {

class VariateBlock {
 public:
  // Samplers that share a slot evict each other, which costs one small refill.
  static VariateBlock& OfThread(uint64_t owner) {
    auto& blocks = PerThread<std::array<VariateBlock, 16>>();
    return blocks[owner % blocks.size()];
  }

  // How many variates are ready for the sampler with this (non-zero) identity.
  size_t Ready(uint64_t owner) const {
    const auto* header = static_cast<const Header*>(memory_.data());
    return header != nullptr && header->owner == owner ? header->size - header->used : 0;
  }
  // Replaces the contents with at least one draw, and with about `wanted` variates if they fit.
  absl::Status Refill(uint64_t owner, const Transform& transform,
                      absl::Span<const Enclosure> constants, size_t wanted, BitSource& bits);

  Variates next() const {
    return {header().middles + header().used, header().radii + header().used};
  }
  // Moves past variates that were used and wiped, and wipes the bits of draws that are finished.
  void Advance(size_t count);
  // Wipes the next variate and advances by one, without a division or a loop. Only for transforms
  // with at most two uniforms and two outputs.
  void WipeOneAndAdvance() {
    Header& block = header();
    const size_t used = block.used;
    const size_t last_output = block.outputs - 1;
    uint64_t* first_word = FirstWord(used >> last_output);
    uint64_t* last_word = first_word + (block.uniforms - 1) * kGroup;
    block.middles[used] = block.radii[used] = 0;
    block.used = used + 1;
    if ((used & last_output) != last_output) return;
    *first_word = *last_word = 0;
    if (refined_ != nullptr) [[unlikely]]
      ForgetRefinement();
  }
  // The draw behind the next variate, and which of its outputs that is.
  RefinedDraw& Refined();
  size_t next_output() const { return header().used % header().outputs; }
  void Discard();

 private:
  // Lives in the secret memory, where a fork clears it.
  struct Header {
    uint64_t owner;
    size_t size;
    size_t used;
    size_t uniforms;
    size_t outputs;
    uint64_t* words;
    double* middles;
    double* radii;
  };
  static_assert(sizeof(Header) == 64, "the arrays that follow start on a cache line");

  Header& header() const { return *static_cast<Header*>(memory_.data()); }
  uint64_t* FirstWord(size_t draw) const {
    return header().words + GroupedIndex(draw, header().uniforms);
  }

  void ForgetRefinement();

  SecretMemory memory_;
  std::unique_ptr<RefinedDraw> refined_;
};

}  // namespace optnoise::internal
