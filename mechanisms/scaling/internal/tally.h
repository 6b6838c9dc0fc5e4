// The exact totals of one quantity, by cell, size class and bucket. Tallies of different people
// add.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/numeric/int128.h>
#include <absl/types/span.h>

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "optnoise/lib/support/internal/large_pages.h"
#include "optnoise/mechanisms/scaling/internal/word_log.h"

namespace optnoise::internal {

class ByteReader;
class ByteWriter;

struct TallyEntry {
  uint32_t cell = 0;
  uint32_t size_class = 0;  // 0 for people whose weight is already settled.
  int64_t bucket = 0;
  absl::int128 amount = 0;
};

class Tally {
  // The amounts of one size class in bucket 0 or 1. They are logged as a cell and 64 bits, until
  // the log is as long as a row of cells. So memory follows the lesser of the two.
  struct Slice {
    std::vector<absl::int128> by_cell;
    WordLog log;
    uint32_t last_cell = 0;
  };
  using Slices = std::array<Slice, 2>;
  static constexpr size_t kLoggedWords = 2;
  // Longer rows would miss the cache at each step, so they only ever take a whole log.
  static constexpr size_t kMostDirectCells = 128;

 public:
  // Adds to one size class without looking it up again. It lasts until the tally is next used.
  class ClassAdder {
   public:
    void Add(uint32_t cell, size_t bucket, absl::int128 amount) {
      Slice& slice = slices_[bucket];
      if (slice.by_cell.size() <= kMostDirectCells && cell < slice.by_cell.size()) {
        slice.by_cell[cell] += amount;
      } else if (slice.log.is_at_chunk_end() || amount != static_cast<int64_t>(amount)) {
        tally_.AddSlowly(slice, {cell, size_class_, static_cast<int64_t>(bucket), amount});
      } else {
        tally_.Log(slice, cell, static_cast<int64_t>(amount));
      }
    }

   private:
    friend class Tally;
    ClassAdder(Tally& tally, uint32_t size_class)
        : tally_(tally), slices_(tally.slices_[size_class]), size_class_(size_class) {}

    Tally& tally_;
    Slices& slices_;
    uint32_t size_class_;
  };

  void Add(uint32_t cell, absl::int128 amount) {
    if (cell >= plain_.size()) plain_.resize(cell + 1);
    plain_[cell] += amount;
  }
  // The cell's total if there is one, for a caller that wants it in the cache.
  const void* AddressOf(uint32_t cell) const {
    return cell < plain_.size() ? &plain_[cell] : nullptr;
  }
  void Add(const TallyEntry& entry);
  // Adds 1 in size class 0 for each row, in its cell and bucket. A bucket of NaN leaves the row
  // out.
  void AddRows(absl::Span<const uint32_t> cells, absl::Span<const double> buckets);
  void AddPeople(uint32_t size_class, int64_t people) { people_[size_class] += people; }
  ClassAdder AddPerson(uint32_t size_class) {
    ++people_[size_class];
    return {*this, size_class};
  }
  // The other's cell i is cells[i] here, or i if `cells` is empty.
  void Merge(const Tally& other, absl::Span<const uint32_t> cells = {});
  // The same for one that has the same cells, and without going through its logs.
  void Absorb(Tally other);

  // Several entries may have one key, so what reads them must be linear. They come in no order,
  // though mostly in runs of one size class.
  template <class Visit>
  void ForEach(Visit visit) const {
    ForEachUnlisted(visit);
    ForEachListed(visit);
  }
  // Where buckets seldom repeat, AddRows just lists them by cell. These give the two parts of
  // ForEach separately. Each bucket in a list stands for an amount of 1 in size class 0.
  std::vector<int64_t> ListedBuckets(uint32_t cell) const;
  size_t listed_rows() const { return listed_rows_; }
  template <class Visit>
  void ForEachUnlisted(Visit&& visit) const {
    for (uint32_t cell = 0; cell < plain_.size(); ++cell) {
      if (plain_[cell] != 0) visit(TallyEntry{cell, 0, 0, plain_[cell]});
    }
    for (const TallyEntry& entry : entries_) visit(entry);
    for (const auto& [size_class, slices] : slices_) ForEachIn(slices, size_class, visit);
    for (const auto& [size_class, slices] : absorbed_) ForEachIn(slices, size_class, visit);
  }
  // Of size class 0 and bucket 0.
  absl::int128 At(uint32_t cell) const { return cell < plain_.size() ? plain_[cell] : 0; }
  const absl::flat_hash_map<uint32_t, int64_t>& people() const { return people_; }

  // Equal totals give equal bytes. `cells` renumbers them, as in Merge.
  void Encode(ByteWriter& bytes, absl::Span<const uint32_t> cells = {}) const;
  // False if the bytes are not a tally of that many cells and at most `most_people` people whose
  // amounts' sizes add up to at most `most_amount`.
  bool Decode(ByteReader& bytes, size_t cells, int64_t most_people, absl::uint128 most_amount);

 private:
  template <class Visit>
  void ForEachListed(Visit&& visit) const {
    for (uint32_t cell = 0; cell < lists_.size(); ++cell) {
      lists_[cell].ForEachRun(list_pool_, [&](const uint64_t* word, const uint64_t* end) {
        for (; word != end; ++word) visit(TallyEntry{cell, 0, static_cast<int64_t>(*word), 1});
      });
    }
  }
  template <class Visit>
  void ForEachIn(const Slices& slices, uint32_t size_class, Visit& visit) const {
    for (int64_t bucket = 0; bucket < 2; ++bucket) {
      const Slice& slice = slices[bucket];
      for (uint32_t cell = 0; cell < slice.by_cell.size(); ++cell) {
        if (slice.by_cell[cell] != 0)
          visit(TallyEntry{cell, size_class, bucket, slice.by_cell[cell]});
      }
      slice.log.ForEachRun(pool_, [&](const uint64_t* word, const uint64_t* end) {
        for (; word != end; word += kLoggedWords) {
          visit(TallyEntry{static_cast<uint32_t>(word[0]), size_class, bucket,
                           static_cast<int64_t>(word[1])});
        }
      });
    }
  }
  void Log(Slice& slice, uint32_t cell, int64_t amount) {
    uint64_t* word = slice.log.Append(kLoggedWords, pool_);
    word[0] = cell;
    word[1] = amount;
    if (cell > slice.last_cell) slice.last_cell = cell;
  }
  void AddSlowly(Slice& slice, const TallyEntry& entry);
  void Compact();

  LargeVector<absl::int128> plain_;
  WordPool pool_{kLoggedWords};
  absl::flat_hash_map<uint32_t, Slices> slices_;  // By size class.
  std::vector<std::pair<uint32_t, Slices>> absorbed_;
  WordPool list_pool_{1};
  std::vector<WordLog> lists_;  // By cell.
  size_t listed_rows_ = 0;
  size_t unlisted_rows_ = 0;
  // All else is in a log, which a small index of recent entries keeps short. A hash table would
  // miss the cache at every step once there are millions of cells.
  struct Recent {
    uint32_t place = 0;
    uint32_t hash = 0;  // Spares a look at the log, which is seldom in the cache.
  };
  LargeVector<TallyEntry> entries_;
  std::vector<Recent> recent_;
  size_t compacted_ = 0;
  absl::flat_hash_map<uint32_t, int64_t> people_;  // By size class.
};

}  // namespace optnoise::internal
