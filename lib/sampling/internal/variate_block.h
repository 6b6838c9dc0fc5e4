// Filtered draws of one transform, waiting for values. Noise does not depend on the value that it
// is added to, so drawing it early lets single calls use the SIMD code too.
#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <memory>

#include "optnoise/lib/random/bit_source.h"
#include "optnoise/lib/random/internal/secret_memory.h"
#include "optnoise/lib/sampling/internal/fallback.h"
#include "optnoise/lib/sampling/internal/rounding.h"
#include "optnoise/lib/sampling/internal/transform.h"

namespace optnoise {

class VariateBlock {
 public:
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
  void Advance(size_t count) {
    Header& block = header();
    block.used += count;
    if (block.used < (block.finished_draws + 1) * block.outputs) return;
    if (refined_ != nullptr) [[unlikely]]
      refined_.reset();
    if (count > 2 * kGroup) WipeWholeGroups();
    while (block.used >= (block.finished_draws + 1) * block.outputs) {
      uint64_t* word = FirstWord(block.finished_draws++);
      for (size_t i = 0; i < block.uniforms; ++i) word[i * kGroup] = 0;
    }
  }
  // The draw behind the next variate, and which of its outputs that is.
  RefinedDraw& Refined();
  size_t next_output() const { return header().used % header().outputs; }
  void Discard();

 private:
  // Lives in the secret memory, where a fork clears it.
  struct alignas(64) Header {
    uint64_t owner;
    size_t size;
    size_t used;
    size_t finished_draws;
    size_t uniforms;
    size_t outputs;
    uint64_t* words;
    double* middles;
    double* radii;
  };

  Header& header() const { return *static_cast<Header*>(memory_.data()); }
  uint64_t* FirstWord(size_t draw) const {
    return header().words + draw / kGroup * kGroup * header().uniforms + draw % kGroup;
  }
  void WipeWholeGroups();

  SecretMemory memory_;
  std::unique_ptr<RefinedDraw> refined_;
};

}  // namespace optnoise
