// Many lists of words that grow side by side.
//
// They take small chunks from one pool. So nothing is copied as a list grows, and a large pool has
// huge pages however short each list is.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace optnoise::internal {

class WordPool {
 public:
  // A list grows by entries of this many words.
  explicit WordPool(size_t entry_words);

  size_t chunk_words() const { return chunk_words_; }
  uint64_t* Take();
  void GiveBack(uint64_t* chunk) { free_.push_back(chunk); }
  // Takes over the memory of a pool with the same entries, so that its lists can go on in this one.
  void Adopt(WordPool other);

 private:
  struct FreeSlab {
    void operator()(uint64_t* slab) const;
    size_t words;
  };

  size_t chunk_words_;
  std::vector<std::unique_ptr<uint64_t, FreeSlab>> slabs_;
  std::vector<uint64_t*> free_;
};

class WordLog {
 public:
  // Room for one entry, whose size the pool knows too.
  uint64_t* Append(size_t entry_words, WordPool& pool) {
    if (next_ == end_) {
      next_ = chunks_.emplace_back(pool.Take());
      end_ = next_ + pool.chunk_words();
    }
    next_ += entry_words;
    return next_ - entry_words;
  }
  // Whether the next entry takes a new chunk, which is a cheap time to look at the size.
  bool is_at_chunk_end() const { return next_ == end_; }
  size_t words(const WordPool& pool) const {
    return chunks_.size() * pool.chunk_words() - (end_ - next_);
  }

  // Gives visit(first, end) whole entries, in order.
  template <class Visit>
  void ForEachRun(const WordPool& pool, Visit visit) const {
    for (const uint64_t* chunk : chunks_) {
      visit(chunk, chunk == chunks_.back() ? next_ : chunk + pool.chunk_words());
    }
  }

  void Clear(WordPool& pool) {
    for (uint64_t* chunk : chunks_) pool.GiveBack(chunk);
    *this = {};
  }

 private:
  uint64_t* next_ = nullptr;
  uint64_t* end_ = nullptr;
  std::vector<uint64_t*> chunks_;
};

}  // namespace optnoise::internal
