// Gathers entries by person, in bounded memory and without a hash table.
//
// Entries are appended to the block of their person's thousand. A block that has grown enough is
// sorted by person, which stays in the cache, and each person's entries are condensed. So memory
// follows what is left after condensing. A person's entries always keep the order in which they
// came.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/types/span.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "optnoise/mechanisms/scaling/internal/word_log.h"

namespace optnoise::internal {

class PersonLog {
 public:
  static constexpr uint32_t kBlockPeople = 1024;

  // An entry's first word holds the person and the cell. Each of the others starts with the value
  // given here, or else is written by whoever appends. Only those take room until it is condensed.
  using NewEntry = std::vector<std::optional<uint64_t>>;
  // Shortens one person's entries in place, and gives how many words are left. The result must not
  // depend on when, or how often, it is called.
  using Condense = std::function<size_t(uint32_t person, absl::Span<uint64_t> entries)>;
  using Visit = absl::FunctionRef<void(uint32_t person, absl::Span<uint64_t> entries)>;

  // A person may have `spare` entries before any are condensed.
  PersonLog(const NewEntry& new_entry, size_t spare, Condense condense);

  // Room for the words that the caller writes.
  uint64_t* Append(uint32_t person, uint32_t cell) {
    const size_t number = person / kBlockPeople;
    if (number >= fresh_.size() || fresh_[number].is_at_chunk_end()) MakeRoom(number);
    uint64_t* entry = fresh_[number].Append(fresh_words_, pool_);
    *entry = uint64_t{person} << 32 | cell;
    return entry + 1;
  }
  static uint32_t CellOf(const uint64_t* entry) { return static_cast<uint32_t>(*entry); }

  // Visits each person of a block once, with entries that are not all condensed. Threads may do so
  // at once, each with its own scratch space.
  void ForEachPerson(size_t block, std::vector<uint64_t>& scratch, Visit visit) const;
  // The same for all blocks, which are then forgotten.
  void Drain(Visit visit);

  size_t blocks() const { return fresh_.size(); }
  size_t words() const { return sources_.size(); }

 private:
  // A whole entry's word is (fresh[index] & mask) | constant.
  struct WordSource {
    size_t index;
    uint64_t mask;
    uint64_t constant;
  };

  void MakeRoom(size_t block);
  template <class Sources>
  void PlaceFresh(size_t block, Sources sources, size_t* places, uint64_t* sorted) const;

  std::vector<WordSource> sources_;
  size_t fresh_words_;
  size_t spare_;
  Condense condense_;
  WordPool pool_;
  std::vector<WordLog> fresh_;  // For each block, as is the next.
  std::vector<std::vector<uint64_t>> condensed_;
  std::vector<uint64_t> scratch_;
};

}  // namespace optnoise::internal
