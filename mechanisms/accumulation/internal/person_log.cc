#include "optnoise/mechanisms/accumulation/internal/person_log.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace optnoise::internal {
namespace {

size_t PlaceInBlock(const uint64_t* entry) { return (*entry >> 32) % PersonLog::kBlockPeople; }

template <size_t kCount, class T>
std::array<T, kCount> FirstOf(const std::vector<T>& values) {
  std::array<T, kCount> first{};
  std::copy_n(values.begin(), kCount, first.begin());
  return first;
}

}  // namespace

PersonLog::PersonLog(const NewEntry& new_entry, size_t spare, Condense condense)
    : sources_({{0, UINT64_MAX, 0}}),
      fresh_words_(1 + std::count(new_entry.begin(), new_entry.end(), std::nullopt)),
      spare_(spare),
      condense_(std::move(condense)),
      pool_(fresh_words_) {
  size_t written = 0;
  for (const std::optional<uint64_t>& word : new_entry) {
    sources_.push_back(word ? WordSource{0, 0, *word} : WordSource{++written, UINT64_MAX, 0});
  }
}

template <class Sources>
void PersonLog::PlaceFresh(size_t block, Sources sources, size_t* places, uint64_t* sorted) const {
  const size_t step = fresh_words_;
  fresh_[block].ForEachRun(pool_, [&](const uint64_t* entry, const uint64_t* end) {
    for (; entry != end; entry += step) {
      size_t& place = places[PlaceInBlock(entry)];
      uint64_t* to = sorted + std::exchange(place, place + sources.size());
      const size_t whole = sources.size();
#pragma GCC unroll 6
      for (size_t i = 0; i < whole; ++i) {
        to[i] = (entry[sources[i].index] & sources[i].mask) | sources[i].constant;
      }
    }
  });
}

// A counting sort, which is stable.
void PersonLog::ForEachPerson(size_t block, std::vector<uint64_t>& scratch, Visit visit) const {
  const size_t whole = words();
  const std::vector<uint64_t>& condensed = condensed_[block];
  std::array<size_t, kBlockPeople> places{};
  for (size_t i = 0; i < condensed.size(); i += whole) places[PlaceInBlock(&condensed[i])] += whole;
  fresh_[block].ForEachRun(pool_,
                           [&, step = fresh_words_](const uint64_t* entry, const uint64_t* end) {
                             for (; entry != end; entry += step)
                               places[PlaceInBlock(entry)] += whole;
                           });
  scratch.resize(
      std::max(scratch.size(), std::accumulate(places.begin(), places.end(), size_t{0})));
  std::exclusive_scan(places.begin(), places.end(), places.begin(), size_t{0});

  // Condensed entries are in order already, so each person's are copied at once.
  for (size_t start = 0, end = 0; start < condensed.size(); start = end) {
    const size_t person = PlaceInBlock(&condensed[start]);
    while (end < condensed.size() && PlaceInBlock(&condensed[end]) == person) end += whole;
    std::copy_n(&condensed[start], end - start, &scratch[places[person]]);
    places[person] += end - start;
  }
  // The usual sizes get loops of a fixed length.
  if (whole == 2) {
    PlaceFresh(block, FirstOf<2>(sources_), places.data(), scratch.data());
  } else if (whole == 4) {
    PlaceFresh(block, FirstOf<4>(sources_), places.data(), scratch.data());
  } else if (whole == 6) {
    PlaceFresh(block, FirstOf<6>(sources_), places.data(), scratch.data());
  } else {
    PlaceFresh(block, absl::MakeConstSpan(sources_), places.data(), scratch.data());
  }

  size_t start = 0;
  for (uint32_t person = 0; person < kBlockPeople; ++person) {
    const size_t size = places[person] - start;
    if (size > 0) visit(block * kBlockPeople + person, {&scratch[start], size});
    start += size;
  }
}

void PersonLog::MakeRoom(size_t block) {
  if (block >= fresh_.size()) {
    fresh_.resize(block + 1);
    condensed_.resize(block + 1);
  }
  std::vector<uint64_t>& condensed = condensed_[block];
  const size_t fresh_entries = fresh_[block].words(pool_) / fresh_words_;
  if (fresh_entries < std::max(spare_ * kBlockPeople, 3 * condensed.size() / words())) return;
  size_t kept = 0;
  ForEachPerson(block, scratch_, [&](uint32_t person, absl::Span<uint64_t> entries) {
    const size_t size = condense_(person, entries);
    if (entries.data() != scratch_.data() + kept)
      std::copy(entries.data(), entries.data() + size, &scratch_[kept]);
    kept += size;
  });
  condensed.assign(scratch_.data(), scratch_.data() + kept);
  fresh_[block].Clear(pool_);
}

void PersonLog::Drain(Visit visit) {
  for (size_t block = 0; block < blocks(); ++block) {
    ForEachPerson(block, scratch_, visit);
    condensed_[block] = std::vector<uint64_t>();
  }
  fresh_.clear();
  condensed_.clear();
  pool_ = WordPool(fresh_words_);
}

}  // namespace optnoise::internal
