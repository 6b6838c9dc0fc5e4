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
  static constexpr size_t kSlots = 16;
  using ThreadBlocks = std::array<VariateBlock, kSlots>;

  // Samplers that share a slot evict each other, which costs one small refill.
  static VariateBlock& OfThread(uint64_t owner) {
    return PerThread<ThreadBlocks>()[owner % kSlots];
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
  // Offers the thread's next variate for `owner`, if one is ready, to `use`. If that returns true,
  // it is wiped and passed, without a division or a loop. The layout is that of the transform.
  template <size_t kUniforms, size_t kOutputs, class Use>
  static bool TryNext(uint64_t owner, const Use& use) {
    ThreadBlocks* blocks = ThreadSlot<ThreadBlocks>::IfMade();
    return blocks != nullptr &&
           (*blocks)[owner % kSlots].template TryOwn<kUniforms, kOutputs>(owner, use);
  }
  template <size_t kUniforms, size_t kOutputs, class Use>
  bool TryOwn(uint64_t owner, const Use& use) {
    if (Ready(owner) == 0 || refined_ != nullptr) return false;
    Header& block = header();
    const size_t used = block.used;
    double* const middle = block.middles + used;
    double* const radius = block.radii + used;
    const size_t draw = used / kOutputs;
    uint64_t* const word = block.words + (kUniforms == 1 ? draw : GroupedIndex(draw, kUniforms));
    if (!use(Enclosure{*middle, *radius})) return false;
    block.used = used + 1;
    *middle = *radius = 0;
    if (used % kOutputs != kOutputs - 1) return true;
    for (size_t i = 0; i < kUniforms; ++i) word[i * kGroup] = 0;
    return true;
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
