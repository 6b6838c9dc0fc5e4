#include "optnoise/mechanisms/scaling/internal/tally.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <tuple>
#include <utility>

#include "optnoise/mechanisms/scaling/internal/bytes.h"
#include "optnoise/mechanisms/scaling/internal/size_class.h"

namespace optnoise::internal {
namespace {

// These tune speed and memory only.
constexpr size_t kMostRecent = 1 << 17;
constexpr size_t kRecentPerEntry = 8;
constexpr size_t kLeastToCompact = 1 << 24;
constexpr size_t kLeastEntriesToList = 1 << 15;
constexpr size_t kMostListedCells = 1 << 14;
// Lists keep repeats, so past this only distinct values may take more memory.
constexpr size_t kMostListedRows = 1 << 25;

auto KeyOf(const TallyEntry& entry) { return std::tie(entry.cell, entry.size_class, entry.bucket); }

uint64_t HashOf(const TallyEntry& entry) {
  const uint64_t word = uint64_t{entry.cell} << 32 | entry.size_class;
  return Scramble(word + static_cast<uint64_t>(entry.bucket) * kGoldenWord);
}

}  // namespace

void Tally::Add(const TallyEntry& entry) {
  if (entry.size_class == 0 && entry.bucket == 0) {
    Add(entry.cell, entry.amount);
    return;
  }
  if (recent_.size() < kMostRecent && recent_.size() <= kRecentPerEntry * entries_.size()) {
    recent_.assign(std::min(kMostRecent, 4 * std::bit_ceil(recent_.size() + 16)), {});
  }
  const uint64_t hash = HashOf(entry);
  auto& [place, its_hash] = recent_[hash & (recent_.size() - 1)];
  if (its_hash == hash >> 32 && place < entries_.size() && KeyOf(entries_[place]) == KeyOf(entry)) {
    entries_[place].amount += entry.amount;
    return;
  }
  if (entries_.size() >= std::max(kLeastToCompact, 2 * compacted_)) Compact();
  place = static_cast<uint32_t>(entries_.size());  // If it wraps, the comparison above just fails.
  its_hash = static_cast<uint32_t>(hash >> 32);
  entries_.push_back(entry);
}

void Tally::AddRows(absl::Span<const uint32_t> cells, absl::Span<const double> buckets) {
  // Rows are listed once their entries have turned out to take more room than a word for each.
  const bool lists = entries_.size() >= kLeastEntriesToList && listed_rows_ < kMostListedRows &&
                     entries_.size() * sizeof(TallyEntry) > unlisted_rows_ * sizeof(uint64_t);
  size_t listed = 0;
  for (size_t row = 0; row < buckets.size(); ++row) {
    if (std::isnan(buckets[row])) continue;
    const uint32_t cell = cells[row];
    const auto bucket = static_cast<int64_t>(buckets[row]);
    if (lists && cell < kMostListedCells && bucket != 0) {
      if (cell >= lists_.size()) lists_.resize(cell + size_t{1});
      *lists_[cell].Append(1, list_pool_) = bucket;
      ++listed;
    } else {
      Add({cell, 0, bucket, 1});
    }
  }
  listed_rows_ += listed;
  if (!lists) unlisted_rows_ += buckets.size();
}

std::vector<int64_t> Tally::ListedBuckets(uint32_t cell) const {
  std::vector<int64_t> buckets;
  if (cell >= lists_.size()) return buckets;
  buckets.reserve(lists_[cell].words(list_pool_));
  lists_[cell].ForEachRun(list_pool_, [&buckets](const uint64_t* first, const uint64_t* end) {
    buckets.insert(buckets.end(), first, end);
  });
  return buckets;
}

void Tally::AddSlowly(Slice& slice, const TallyEntry& entry) {
  if (entry.amount != static_cast<int64_t>(entry.amount)) {
    Add(entry);
    return;
  }
  Log(slice, entry.cell, static_cast<int64_t>(entry.amount));
  if (slice.log.words(pool_) / kLoggedWords <= slice.last_cell) return;
  slice.by_cell.resize(slice.last_cell + size_t{1});
  slice.log.ForEachRun(pool_, [&slice](const uint64_t* word, const uint64_t* end) {
    for (; word != end; word += kLoggedWords)
      slice.by_cell[word[0]] += static_cast<int64_t>(word[1]);
  });
  slice.log.Clear(pool_);
}

void Tally::Absorb(Tally other) {
  if (other.plain_.size() > plain_.size()) plain_.swap(other.plain_);
  for (size_t cell = 0; cell < other.plain_.size(); ++cell) plain_[cell] += other.plain_[cell];
  pool_.Adopt(std::move(other.pool_));
  for (auto& [size_class, slices] : other.slices_)
    absorbed_.emplace_back(size_class, std::move(slices));
  for (auto& part : other.absorbed_) absorbed_.push_back(std::move(part));
  entries_.insert(entries_.end(), other.entries_.begin(), other.entries_.end());
  other.ForEachListed([this](const TallyEntry& entry) { Add(entry); });
  for (const auto& [size_class, people] : other.people_) people_[size_class] += people;
}

void Tally::Compact() {
  std::sort(entries_.begin(), entries_.end(),
            [](const TallyEntry& a, const TallyEntry& b) { return KeyOf(a) < KeyOf(b); });
  size_t kept = 0;
  for (const TallyEntry& entry : entries_) {
    if (kept > 0 && KeyOf(entries_[kept - 1]) == KeyOf(entry)) {
      entries_[kept - 1].amount += entry.amount;
    } else {
      entries_[kept++] = entry;
    }
  }
  entries_.resize(kept);
  compacted_ = kept;
}

void Tally::Merge(const Tally& other, absl::Span<const uint32_t> cells) {
  other.ForEach([&](TallyEntry entry) {
    if (!cells.empty()) entry.cell = cells[entry.cell];
    Add(entry);
  });
  for (const auto& [size_class, people] : other.people_) people_[size_class] += people;
}

// How many size classes, and each with its people. Then how many entries, and for each its cell and
// size class in one word, its bucket and its amount.
void Tally::Encode(ByteWriter& bytes, absl::Span<const uint32_t> cells) const {
  std::vector<std::pair<uint32_t, int64_t>> classes(people_.begin(), people_.end());
  std::sort(classes.begin(), classes.end());
  bytes.Word(classes.size());
  for (const auto& [size_class, people] : classes) bytes.Word(size_class).Word(people);

  Tally sorted;
  ForEach([&](TallyEntry entry) {
    if (!cells.empty()) entry.cell = cells[entry.cell];
    sorted.entries_.push_back(entry);
  });
  sorted.Compact();
  std::erase_if(sorted.entries_, [](const TallyEntry& entry) { return entry.amount == 0; });
  bytes.Word(sorted.entries_.size());
  for (const TallyEntry& entry : sorted.entries_) {
    bytes.Word(uint64_t{entry.cell} << 32 | entry.size_class).Word(entry.bucket).Wide(entry.amount);
  }
}

bool Tally::Decode(ByteReader& bytes, size_t cells, int64_t most_people,
                   absl::uint128 most_amount) {
  for (uint64_t left = bytes.Word(); left > 0 && bytes.ok(); --left) {
    const uint64_t size_class = bytes.Word();
    const auto people = static_cast<int64_t>(bytes.Word());
    if (!IsSizeClass(size_class) || people < 1 || people > most_people) return false;
    if (!people_.try_emplace(static_cast<uint32_t>(size_class), people).second) return false;
    most_people -= people;
  }
  for (uint64_t left = bytes.Word(); left > 0 && bytes.ok(); --left) {
    const uint64_t head = bytes.Word();
    const auto bucket = static_cast<int64_t>(bytes.Word());
    const absl::uint128 wide = bytes.Wide();
    const TallyEntry entry = {static_cast<uint32_t>(head >> 32), static_cast<uint32_t>(head),
                              bucket, static_cast<absl::int128>(wide)};
    const absl::uint128 size = entry.amount < 0 ? -wide : wide;
    if (entry.cell >= cells || size > most_amount) return false;
    if (entry.size_class != 0 && !people_.contains(entry.size_class)) return false;
    most_amount -= size;
    Add(entry);
  }
  return bytes.ok();
}

}  // namespace optnoise::internal
