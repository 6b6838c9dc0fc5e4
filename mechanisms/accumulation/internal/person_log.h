// Gathers entries by person, in bounded memory and without a hash table.
//
// Entries are appended to the block of their person's thousand. A block that has doubled is sorted
// by person, which stays in the cache, and each person's entries are condensed. So memory follows
// what is left after condensing. A person's entries always keep the order in which they came.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/types/span.h>

#include <cstdint>
#include <functional>
#include <vector>

namespace optnoise::internal {

class PersonLog {
 public:
  // Shortens one person's entries in place, and gives how many words are left. The result must not
  // depend on when, or how often, it is called.
  using Condense = std::function<size_t(uint32_t person, absl::Span<uint64_t> entries)>;
  using Visit = absl::FunctionRef<void(uint32_t person, absl::Span<uint64_t> entries)>;

  // An entry has `words` words. A person may have `spare` entries before any are condensed.
  PersonLog(size_t words, size_t spare, Condense condense)
      : words_(words), least_room_(words * spare * kBlockPeople), condense_(std::move(condense)) {}

  // The new entry's words after the first, which holds the person and the cell.
  uint64_t* Append(uint32_t person, uint32_t cell) {
    const size_t number = person / kBlockPeople;
    if (number >= blocks_.size()) blocks_.resize(number + 1);
    Block& block = blocks_[number];
    if (block.used == block.words.size()) MakeRoom(number);
    uint64_t* entry = &block.words[block.used];
    block.used += words_;
    *entry = uint64_t{person} << 32 | cell;
    return entry + 1;
  }
  static uint32_t CellOf(const uint64_t* entry) { return static_cast<uint32_t>(*entry); }

  // Visits each person once, with entries that are not condensed, and forgets them.
  void Drain(Visit visit);
  size_t words() const { return words_; }

 private:
  static constexpr uint32_t kBlockPeople = 1024;
  struct Block {
    std::vector<uint64_t> words;
    size_t used = 0;
  };

  void MakeRoom(size_t number);
  void ForEachPerson(size_t number, Visit visit);

  size_t words_;
  size_t least_room_;
  Condense condense_;
  std::vector<Block> blocks_;
  std::vector<uint64_t> sorted_;
};

}  // namespace optnoise::internal
