// The exact totals of one quantity, by cell, size class and bucket. Tallies of different people
// add.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/numeric/int128.h>
#include <absl/types/span.h>

#include <cstdint>
#include <vector>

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
 public:
  void Add(uint32_t cell, absl::int128 amount) {
    if (cell >= plain_.size()) plain_.resize(cell + 1);
    plain_[cell] += amount;
  }
  void Add(const TallyEntry& entry);
  void AddPerson(uint32_t size_class) { ++people_[size_class]; }
  // The other's cell i is cells[i] here, or i if `cells` is empty.
  void Merge(const Tally& other, absl::Span<const uint32_t> cells = {});

  // Several entries may have one key, so what reads them must be linear.
  template <class Visit>
  void ForEach(Visit visit) const {
    for (uint32_t cell = 0; cell < plain_.size(); ++cell) {
      if (plain_[cell] != 0) visit(TallyEntry{cell, 0, 0, plain_[cell]});
    }
    for (const TallyEntry& entry : entries_) visit(entry);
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
  void Compact();

  std::vector<absl::int128> plain_;
  // A log, which a small index of recent entries keeps short. A hash table would miss the cache at
  // every step once there are millions of cells.
  std::vector<TallyEntry> entries_;
  std::vector<uint32_t> recent_;
  size_t compacted_ = 0;
  absl::flat_hash_map<uint32_t, int64_t> people_;  // By size class.
};

}  // namespace optnoise::internal
