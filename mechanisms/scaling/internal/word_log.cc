#include "optnoise/mechanisms/scaling/internal/word_log.h"

#include <algorithm>
#include <utility>

#include "optnoise/lib/support/internal/large_pages.h"

namespace optnoise::internal {
namespace {

// These tune speed and memory only.
constexpr size_t kChunkEntries = 128;
constexpr size_t kFirstSlabWords = 1 << 13;
constexpr size_t kMostSlabDoublings = 6;

}  // namespace

WordPool::WordPool(size_t entry_words) : chunk_words_(kChunkEntries * entry_words) {}

void WordPool::FreeSlab::operator()(uint64_t* slab) const {
  LargePageAllocator<uint64_t>().deallocate(slab, words);
}

uint64_t* WordPool::Take() {
  if (free_.empty()) {
    const size_t words =
        std::max(chunk_words_, kFirstSlabWords << std::min(2 * slabs_.size(), kMostSlabDoublings));
    std::unique_ptr<uint64_t, FreeSlab> slab(LargePageAllocator<uint64_t>().allocate(words),
                                             {words});
    uint64_t* const first = slabs_.emplace_back(std::move(slab)).get();
    for (size_t left = words / chunk_words_; left > 0; --left) {
      free_.push_back(first + (left - 1) * chunk_words_);
    }
  }
  uint64_t* const chunk = free_.back();
  free_.pop_back();
  return chunk;
}

void WordPool::Adopt(WordPool other) {
  for (auto& slab : other.slabs_) slabs_.push_back(std::move(slab));
}

}  // namespace optnoise::internal
