#include "optnoise/lib/tables/internal/key_index.h"

#include <absl/hash/hash.h>
#include <absl/numeric/int128.h>
#include <absl/strings/string_view.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>
#include <utility>

namespace optnoise::internal {
namespace {

// These tune speed and memory only.
constexpr size_t kFetchedTogether = 128;
constexpr size_t kAhead = 32;
constexpr size_t kSlotsInLine = 4;
constexpr size_t kLeastSlots = 256;
constexpr uint64_t kFreeDirectRange = 1 << 21;
constexpr uint64_t kDirectRangePerKey = 16;

constexpr size_t kLongestShortKey = 11;
constexpr uint32_t kLongKeyBit = 0x8000'0000;

// It differs from one process to the next, so no table can be prepared whose keys all collide.
uint64_t Scatter(uint64_t first, uint64_t second) {
  const auto fold = [](uint64_t word) {
    const absl::uint128 product = absl::uint128(word) * 0x9E37'79B9'7F4A'7C15;
    return absl::Uint128High64(product) ^ absl::Uint128Low64(product);
  };
  return fold(fold(first + reinterpret_cast<uintptr_t>(&kLongKeyBit)) + second);
}

template <class Word>
uint64_t LoadWord(const char* bytes) {
  Word word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

}  // namespace

std::optional<int64_t> PlainInteger(std::string_view text) {
  constexpr size_t kDigitsThatAlwaysFit = 18;
  const size_t sign = text.starts_with('-') ? 1 : 0;
  if (text.size() == sign || (text[sign] == '0' && text.size() > 1)) return std::nullopt;
  int64_t number = 0;
  if (text.size() > kDigitsThatAlwaysFit) {
    const auto read = std::from_chars(text.data(), text.data() + text.size(), number);
    if (read.ec != std::errc() || read.ptr != text.data() + text.size()) return std::nullopt;
    return number;
  }
  for (const char digit : text.substr(sign)) {
    if (digit < '0' || digit > '9') return std::nullopt;
    number = number * 10 + (digit - '0');
  }
  return sign == 1 ? -number : number;
}

size_t IntegerIndex::Home(int64_t key) const { return Scatter(key, 0) & (slots_.size() - 1); }

inline size_t IntegerIndex::Probe(int64_t key) const {
  size_t place = Home(key);
  while (slots_[place].number != kNoKey && slots_[place].key != key) {
    place = (place + 1) & (slots_.size() - 1);
  }
  return place;
}

// The caller prefetches it, since GCC drops a call to a function that does nothing else.
inline const void* IntegerIndex::FirstRead(int64_t key) const {
  if (Offset(key) < direct_.size()) return &direct_[Offset(key)];
  return slots_.empty() ? nullptr : &slots_[Home(key)];
}

void IntegerIndex::Grow() {
  const size_t size = std::max(kLeastSlots, 2 * slots_.size());
  for (const Slot& slot : std::exchange(slots_, LargeVector<Slot>(size))) {
    if (slot.number != kNoKey) slots_[Probe(slot.key)] = slot;
  }
}

uint32_t IntegerIndex::NumberSlowly(int64_t key, uint32_t& next) {
  // Identifiers often count up from a round number far above 0.
  if (size_ == 0 && static_cast<uint64_t>(key) >= kFreeDirectRange) {
    base_ = static_cast<uint64_t>(key) - kFreeDirectRange / 2;
  }
  uint32_t number = slots_.empty() ? kNoKey : slots_[Probe(key)].number;
  const bool is_new = number == kNoKey;
  if (is_new) {
    number = next++;
    ++size_;
  }
  const uint64_t offset = Offset(key);
  if (offset < kFreeDirectRange + kDirectRangePerKey * size_) {
    if (offset >= direct_.size()) direct_.resize(offset + offset / 8 + 1, kNoKey);
    direct_[offset] = number;
  } else if (is_new) {
    if (2 * ++hashed_ > slots_.size()) Grow();
    slots_[Probe(key)] = {key, number};
  }
  return number;
}

void IntegerIndex::Number(absl::Span<const int64_t> keys, uint32_t& next, uint32_t* numbers) {
  for (size_t i = 0; i < keys.size(); ++i) {
    if (i + kAhead < keys.size()) __builtin_prefetch(FirstRead(keys[i + kAhead]));
    const uint64_t offset = Offset(keys[i]);
    uint32_t number = kNoKey;
    if (offset < direct_.size()) {
      number = direct_[offset];
    } else if (!slots_.empty()) {
      number = slots_[Probe(keys[i])].number;
    }
    numbers[i] = number != kNoKey ? number : NumberSlowly(keys[i], next);
  }
}

void IntegerIndex::Find(absl::Span<const int64_t> keys, uint32_t* numbers) const {
  for (size_t i = 0; i < keys.size(); ++i) {
    if (i + kAhead < keys.size()) __builtin_prefetch(FirstRead(keys[i + kAhead]));
    numbers[i] = Find(keys[i]);
  }
}

uint32_t IntegerIndex::Find(int64_t key) const {
  const uint32_t number = Offset(key) < direct_.size() ? direct_[Offset(key)] : kNoKey;
  return number != kNoKey || slots_.empty() ? number : slots_[Probe(key)].number;
}

// The loads may overlap, and together cover the key, so with the length they tell keys apart.
inline TextIndex::Slot TextIndex::Pack(std::string_view key) {
  static_assert(std::endian::native == std::endian::little);
  const size_t size = key.size();
  const char* bytes = key.data();
  if (size > kLongestShortKey) {
    const size_t hash = absl::Hash<absl::string_view>()({bytes, size});
    return {.check = static_cast<uint32_t>(hash) | kLongKeyBit};
  }
  Slot slot = {.check = static_cast<uint32_t>((size + 1) << 24)};  // Never that of a free slot.
  if (size >= 8) {
    slot.word = LoadWord<uint64_t>(bytes);
    slot.check |= LoadWord<uint32_t>(bytes + size - 4) >> 8;
  } else if (size >= 4) {
    slot.word = LoadWord<uint32_t>(bytes) | LoadWord<uint32_t>(bytes + size - 4) << 32;
  } else if (size > 0) {
    slot.word = LoadWord<uint8_t>(bytes) | LoadWord<uint8_t>(bytes + size / 2) << 8 |
                LoadWord<uint8_t>(bytes + size - 1) << 16;
  }
  return slot;
}

inline size_t TextIndex::Home(const Slot& slot) const {
  const uint64_t hash = slot.check >= kLongKeyBit ? slot.check : Scatter(slot.word, slot.check);
  return hash & (slots_.size() - kSlotsInLine);
}

// The first slot of the home's cache line that may hold the key, or else the home. It has no
// branch, since which slot that is cannot be predicted.
inline size_t TextIndex::SkipInLine(uint64_t word, uint32_t check, size_t home) const {
  const uint64_t word_matters = check >= kLongKeyBit ? 0 : ~uint64_t{0};
  unsigned matches = 1U << kSlotsInLine;
#pragma GCC unroll 4
  for (size_t i = 0; i < kSlotsInLine; ++i) {
    const Slot& slot = slots_[home + i];
    const uint64_t differs = ((slot.word ^ word) & word_matters) | (slot.check ^ check);
    matches |= static_cast<unsigned>(differs == 0) << i;
  }
  return home + std::countr_zero(matches) % kSlotsInLine;
}

inline std::string_view TextIndex::LongKey(const Slot& slot) const {
  const char* start = long_keys_.data() + slot.word;
  return {start + sizeof(uint64_t), LoadWord<uint64_t>(start)};
}

void TextIndex::Reserve(size_t size) {
  if (2 * size <= slots_.size()) return;
  const size_t slots = std::max(kLeastSlots, std::bit_ceil(2 * size));
  for (const Slot& slot : std::exchange(slots_, LargeVector<Slot>(slots))) {
    if (slot.number == kNoKey) continue;
    size_t place = Home(slot);
    while (slots_[place].number != kNoKey) place = (place + 1) & (slots - 1);
    slots_[place] = slot;
  }
}

// The place of the key's slot or else of a free one, from `place` on.
inline size_t TextIndex::Probe(std::string_view key, const Slot& packed, size_t place) const {
  for (;; place = (place + 1) & (slots_.size() - 1)) {
    const Slot& slot = slots_[place];
    if (slot.check == packed.check &&
        (packed.check >= kLongKeyBit ? LongKey(slot) == key : slot.word == packed.word)) {
      return place;
    }
    if (slot.number == kNoKey) return place;
  }
}

uint64_t TextIndex::StoreLongKey(std::string_view key) {
  const uint64_t size = key.size();
  const size_t start = std::exchange(long_bytes_, long_bytes_ + sizeof size + size);
  if (long_bytes_ > long_keys_.size()) {
    LargeVector<char> larger(2 * long_bytes_);
    std::copy_n(long_keys_.data(), start, larger.data());
    long_keys_.swap(larger);
  }
  std::memcpy(&long_keys_[start], &size, sizeof size);
  std::memcpy(&long_keys_[start + sizeof size], key.data(), size);
  return start;
}

uint32_t TextIndex::Find(std::string_view key) const {
  const Slot packed = Pack(key);
  return slots_.empty() ? kNoKey : slots_[Probe(key, packed, Home(packed))].number;
}

void TextIndex::Number(absl::Span<const std::string_view> keys, uint32_t& next, uint32_t* numbers) {
  struct Pending {
    uint64_t word;
    uint32_t check;
    uint32_t place;
  };
  std::array<Pending, kFetchedTogether> pending;
  for (size_t start = 0; start < keys.size(); start += kFetchedTogether) {
    const size_t count = std::min(kFetchedTogether, keys.size() - start);
    Reserve(size_ + count);
    for (size_t i = 0; i < count; ++i) {
      const Slot packed = Pack(keys[start + i]);
      pending[i] = {packed.word, packed.check, static_cast<uint32_t>(Home(packed))};
      __builtin_prefetch(&slots_[pending[i].place]);
    }
    for (size_t i = 0; i < count; ++i) {
      const size_t place = SkipInLine(pending[i].word, pending[i].check, pending[i].place);
      pending[i].place = static_cast<uint32_t>(place);
      if ((slots_[place].check & pending[i].check) < kLongKeyBit) continue;
      const size_t first = slots_[place].word;
      const size_t last = first + sizeof(uint64_t) + keys[start + i].size() - 1;
      __builtin_prefetch(&long_keys_[first]);
      __builtin_prefetch(&long_keys_[std::min(last, long_bytes_ - 1)]);
    }
    for (size_t i = 0; i < count; ++i) {
      const std::string_view key = keys[start + i];
      const Slot packed = {pending[i].word, pending[i].check};
      Slot& slot = slots_[Probe(key, packed, pending[i].place)];
      if (slot.number == kNoKey) {
        slot = {packed.check >= kLongKeyBit ? StoreLongKey(key) : packed.word, packed.check,
                next++};
        ++size_;
      }
      numbers[start + i] = slot.number;
    }
  }
}

}  // namespace optnoise::internal
