// Hash tables that number keys, a whole column at a time.
//
// A table with millions of keys is far larger than the cache, so the time goes on waiting for
// memory. These fetch the slots of many keys side by side, which no general map can do for its
// caller, and keep a short key in its slot so that one fetch settles it.
#pragma once

#include <absl/types/span.h>

#include <cstdint>
#include <optional>
#include <string_view>

#include "optnoise/lib/support/internal/large_pages.h"

namespace optnoise::internal {

// Numbers stay below this, which leaves the top bit free to mark a row that has none.
inline constexpr uint32_t kMostKeys = 1'000'000'000;
inline constexpr uint32_t kNoKey = 0xFFFF'FFFF;

// The integer that is written exactly so in decimal: "-7", but not "07" or "+7".
std::optional<int64_t> PlainInteger(std::string_view text);

class IntegerIndex {
 public:
  // Writes each key's number. A new key takes `next`, which then rises by one.
  void Number(absl::Span<const int64_t> keys, uint32_t& next, uint32_t* numbers);
  // kNoKey for a key that has no number.
  void Find(absl::Span<const int64_t> keys, uint32_t* numbers) const;
  uint32_t Find(int64_t key) const;
  bool hashes_keys() const { return hashed_ > 0; }

 private:
  struct Slot {
    int64_t key = 0;
    uint32_t number = kNoKey;
  };

  uint64_t Offset(int64_t key) const { return static_cast<uint64_t>(key) - base_; }
  size_t Home(int64_t key) const;
  size_t Probe(int64_t key) const;
  const void* FirstRead(int64_t key) const;
  uint32_t NumberSlowly(int64_t key, uint32_t& next);
  void Grow();

  // Most integer keys lie in a short range, and need no hash. Their numbers are by Offset. A key
  // that came before the range reached it is in the slots, and is copied here when it comes again.
  LargeVector<uint32_t> direct_;
  uint64_t base_ = 0;
  LargeVector<Slot> slots_;
  size_t hashed_ = 0;
  size_t size_ = 0;
};

class TextIndex {
 public:
  // As for IntegerIndex. It copies the new keys.
  void Number(absl::Span<const std::string_view> keys, uint32_t& next, uint32_t* numbers);
  uint32_t Find(std::string_view key) const;

 private:
  // A short key is its bytes and its length. A long one is its place in long_keys_, and its hash.
  struct Slot {
    uint64_t word = 0;
    uint32_t check = 0;
    uint32_t number = kNoKey;
  };

  static Slot Pack(std::string_view key);
  size_t Home(const Slot& slot) const;
  std::string_view LongKey(const Slot& slot) const;
  size_t SkipInLine(uint64_t word, uint32_t check, size_t home) const;
  size_t Probe(std::string_view key, const Slot& packed, size_t place) const;
  uint64_t StoreLongKey(std::string_view key);
  void Reserve(size_t size);

  LargeVector<Slot> slots_;
  LargeVector<char> long_keys_;  // Each after its length.
  size_t long_bytes_ = 0;        // How much of it is used.
  size_t size_ = 0;
};

}  // namespace optnoise::internal
