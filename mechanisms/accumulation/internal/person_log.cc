#include "optnoise/mechanisms/accumulation/internal/person_log.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace optnoise::internal {

// A counting sort, which is stable.
void PersonLog::ForEachPerson(size_t number, Visit visit) {
  const Block& block = blocks_[number];
  const size_t words = words_;
  const uint64_t* const begin = block.words.data();
  const uint64_t* const end = begin + block.used;
  std::array<size_t, kBlockPeople> places{};
  for (const uint64_t* entry = begin; entry != end; entry += words) {
    places[(*entry >> 32) % kBlockPeople] += words;
  }
  std::exclusive_scan(places.begin(), places.end(), places.begin(), size_t{0});
  if (sorted_.size() < block.used) sorted_.resize(block.used);
  for (const uint64_t* entry = begin; entry != end; entry += words) {
    size_t& place = places[(*entry >> 32) % kBlockPeople];
    uint64_t* to = &sorted_[std::exchange(place, place + words)];
    to[0] = entry[0];
    to[1] = entry[1];
    for (size_t word = 2; word < words; ++word) to[word] = entry[word];
  }
  size_t start = 0;
  for (uint32_t person = 0; person < kBlockPeople; ++person) {
    const size_t size = places[person] - start;
    if (size > 0) visit(number * kBlockPeople + person, {&sorted_[start], size});
    start += size;
  }
}

void PersonLog::MakeRoom(size_t number) {
  Block& block = blocks_[number];
  if (block.used < least_room_) {
    block.words.resize(std::min(least_room_, std::max(4 * block.used, 64 * words_)));
    return;
  }
  size_t kept = 0;
  ForEachPerson(number, [&](uint32_t person, absl::Span<uint64_t> entries) {
    const size_t size = condense_(person, entries);
    std::copy_n(entries.begin(), size, &block.words[kept]);
    kept += size;
  });
  block.used = kept;
  if (2 * kept > block.words.size()) block.words.resize(3 * kept);
}

void PersonLog::Drain(Visit visit) {
  for (size_t number = 0; number < blocks_.size(); ++number) {
    ForEachPerson(number, visit);
    blocks_[number] = {};
  }
}

}  // namespace optnoise::internal
