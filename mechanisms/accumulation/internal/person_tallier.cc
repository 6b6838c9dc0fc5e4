#include "optnoise/mechanisms/accumulation/internal/person_tallier.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <optional>

#include "optnoise/mechanisms/scaling/internal/bytes.h"
#include "optnoise/mechanisms/scaling/internal/person_profile.h"
#include "optnoise/mechanisms/scaling/internal/row_weights.h"

namespace optnoise::internal {
namespace {

// These tune speed only.
constexpr size_t kLeastSlots = 1024;
constexpr uint32_t kCellsInCache = 1 << 14;
constexpr size_t kFetchedAhead = 24;

constexpr size_t kHistogramWords = 3;
constexpr size_t kRowsWord = 1;
constexpr size_t kBucketWord = 2;

double AsDouble(uint64_t word) { return std::bit_cast<double>(word); }

// Adds one sum of two doubles to another, by Knuth's error-free addition. It is exact for whole
// numbers below 2^100, and otherwise good to 100 bits, so that the order of rows does not show.
void AddTwoDoubles(const uint64_t* from, uint64_t* to) {
  const double a = AsDouble(to[0]);
  const double b = AsDouble(from[0]);
  const double sum = a + b;
  const double b_part = sum - a;
  const double rest = (a - (sum - b_part)) + (b - b_part) + (AsDouble(to[1]) + AsDouble(from[1]));
  const double high = sum + rest;
  to[0] = std::bit_cast<uint64_t>(high);
  to[1] = std::bit_cast<uint64_t>(rest - (high - sum));
}

absl::int128 WholeNumber(double value) {
  return std::abs(value) < 0x1p63 ? absl::int128(static_cast<int64_t>(value)) : absl::int128(value);
}

size_t CondenseBuckets(uint32_t /*person*/, absl::Span<uint64_t> entries) {
  std::vector<std::array<uint64_t, 3>> sorted(entries.size() / 3);
  std::memcpy(sorted.data(), entries.data(), entries.size() * sizeof(uint64_t));
  const auto key = [](const auto& entry) { return std::pair(entry[0], entry[kBucketWord]); };
  std::sort(sorted.begin(), sorted.end(),
            [&](const auto& a, const auto& b) { return key(a) < key(b); });
  size_t end = 0;
  for (size_t i = 0; i < sorted.size(); ++i) {
    if (i > 0 && key(sorted[i]) == key(sorted[i - 1])) {
      entries[end - 3 + kRowsWord] += sorted[i][kRowsWord];
    } else {
      for (const uint64_t word : sorted[i]) entries[end++] = word;
    }
  }
  return end;
}

}  // namespace

PersonLog NewHistogramLog() { return {{1, std::nullopt}, 1024, CondenseBuckets}; }

PersonLog::NewEntry PairCondenser::NewPair(const QueryPlan& plan) {
  PersonLog::NewEntry pair = {1};
  for (const Quantity& quantity : plan.quantities) {
    if (quantity.kind == Quantity::Kind::kSum) pair.insert(pair.end(), {std::nullopt, 0});
  }
  return pair;
}

// The table of slots follows the person's size and not the number of cells, so it stays in the
// cache.
size_t PairCondenser::Condense(absl::Span<uint64_t> entries, size_t words) {
  if (entries.size() == words) return words;
  const size_t slot_count = std::bit_ceil(std::max(kLeastSlots, 2 * entries.size() / words));
  if (slots_.size() < slot_count) slots_.resize(slot_count);
  Slot* const slots = slots_.data();
  const int shift = std::countl_zero(uint64_t{slot_count}) + 1;
  const uint64_t round = ++round_;
  size_t end = 0;
  for (size_t start = 0; start < entries.size(); start += words) {
    const uint64_t* entry = &entries[start];
    size_t at = PersonLog::CellOf(entry) * kGoldenWord >> shift;
    while (slots[at].round == round && entries[slots[at].place] != entry[0]) {
      at = (at + 1) & (slot_count - 1);
    }
    if (slots[at].round == round) {
      uint64_t* pair = &entries[slots[at].place];
      pair[kRowsWord] += entry[kRowsWord];
      for (size_t word = 2; word < words; word += 2) AddTwoDoubles(entry + word, pair + word);
    } else {
      slots[at] = {round, end};
      for (size_t word = 0; end != start && word < words; word += 2) {
        std::memcpy(&entries[end + word], entry + word, 2 * sizeof(uint64_t));
      }
      end += words;
    }
  }
  return end;
}

PersonTallier::PersonTallier(const LoggedPeople& people)
    : people_(people),
      plan_(people.plan),
      words_(people.pairs.words()),
      word_of_(plan_.quantities.size()),
      tallies_(plan_.quantities.size()),
      fates_(PersonLog::kBlockPeople) {
  size_t word = 2;
  for (size_t i = 0; i < word_of_.size(); ++i) {
    if (plan_.quantities[i].kind == Quantity::Kind::kSum)
      word_of_[i] = std::exchange(word, word + 2);
  }
}

void PersonTallier::AddBlock(size_t block) {
  const bool has_many_cells = tallies_[kPeopleQuantity].AddressOf(kCellsInCache) != nullptr;
  size_t fetched = 0;
  people_.pairs.ForEachPerson(block, sorted_, [&](uint32_t person, absl::Span<uint64_t> entries) {
    // The people who come next follow in the same space, so their cells can be fetched now.
    const size_t done = entries.end() - sorted_.data();
    const size_t ahead = std::min(sorted_.size(), done + kFetchedAhead * words_);
    for (fetched = std::max(fetched, done); has_many_cells && fetched < ahead; fetched += words_) {
      for (const Tally& tally : tallies_) {
        if (const void* total = tally.AddressOf(PersonLog::CellOf(&sorted_[fetched])))
          __builtin_prefetch(total);
      }
    }
    fates_[person % PersonLog::kBlockPeople] = AddPerson(person, entries);
  });
  for (const auto& histogram : people_.histograms) {
    if (block >= histogram.second.blocks()) continue;
    histogram.second.ForEachPerson(
        block, sorted_, [&](uint32_t person, absl::Span<uint64_t> entries) {
          AddHistogram(histogram.first, entries, fates_[person % PersonLog::kBlockPeople]);
        });
  }
}

uint64_t PersonTallier::RankOf(const PersonFate& fate, uint32_t cell) const {
  return Scramble(fate.salt ^ people_.cell_hashes[cell]) / 2;
}

bool PersonTallier::Keeps(const PersonFate& fate, uint32_t cell) const {
  return fate.rank_limit == UINT64_MAX || RankOf(fate, cell) < fate.rank_limit;
}

// The cells of least rank stay. Two that tie for the last place both go.
size_t PersonTallier::DropCells(uint32_t person, absl::Span<uint64_t> pairs, PersonFate& fate) {
  const size_t words = words_;
  const size_t most = plan_.spec.groups_per_person.value_or(kMostCellsOfPerson);
  if (pairs.size() <= most * words) return pairs.size();
  fate.salt = people_.salt(person);
  ranks_.clear();
  for (size_t start = 0; start < pairs.size(); start += words) {
    ranks_.push_back(RankOf(fate, PersonLog::CellOf(&pairs[start])));
  }
  const auto first_dropped = ranks_.begin() + static_cast<ptrdiff_t>(most);
  std::nth_element(ranks_.begin(), first_dropped, ranks_.end());
  fate.rank_limit = *first_dropped;
  size_t end = 0;
  for (size_t start = 0; start < pairs.size(); start += words) {
    if (!Keeps(fate, PersonLog::CellOf(&pairs[start]))) continue;
    for (size_t word = 0; word < words; ++word) pairs[end++] = pairs[start + word];
  }
  return end;
}

PersonTallier::PersonFate PersonTallier::AddPerson(uint32_t person, absl::Span<uint64_t> entries) {
  const QuerySpec& spec = plan_.spec;
  PersonFate fate;
  entries = entries.first(condenser_.Condense(entries, words_));
  entries = entries.first(DropCells(person, entries, fate));
  uint64_t rows = 0;
  const uint64_t most_in_cell = spec.rows_per_group.value_or(INT64_MAX);
  for (size_t start = 0, words = words_; start < entries.size(); start += words) {
    uint64_t& in_cell = entries[start + kRowsWord];
    rows += in_cell = std::min(in_cell, most_in_cell);
  }
  const auto size = static_cast<double>(rows);
  const double limit = spec.rows_per_person ? static_cast<double>(*spec.rows_per_person) : size;
  const bool chosen = plan_.row_limit == RowLimit::kChosen;
  if (chosen) fate.size_class = AddByOwnSize(plan_.rows_quantity, entries, 1);
  if (plan_.row_limit == RowLimit::kGiven) {
    fate.weight = static_cast<int32_t>(RowWeightFor(size, limit));
  }
  for (size_t i = 0; i < tallies_.size(); ++i) {
    const Quantity& quantity = plan_.quantities[i];
    if (quantity.scaling != Quantity::Scaling::kByOwnSize) {
      AddWeighted(i, entries, quantity.scaling == Quantity::Scaling::kByRows ? fate : PersonFate());
    } else if (quantity.profile_rows) {
      AddProfile(i, *quantity.profile_rows, entries);
    } else if (!chosen || i != plan_.rows_quantity) {
      AddByOwnSize(i, entries, size > limit ? limit / size : 1);
    }
  }
  return fate;
}

// A sum is first scaled by `factor`, for a limit on the person's rows.
uint32_t PersonTallier::AddByOwnSize(size_t quantity, absl::Span<const uint64_t> pairs,
                                     double factor) {
  const Quantity& asked = plan_.quantities[quantity];
  const Quantity::Kind kind = asked.kind;
  const size_t sum_word = word_of_[quantity];
  if (amounts_.size() < pairs.size()) amounts_.resize(pairs.size());
  CellAmount* part = amounts_.data();
  for (const uint64_t* pair = pairs.begin(); pair != pairs.end(); pair += words_) {
    *part++ = {PersonLog::CellOf(pair),
               kind == Quantity::Kind::kPeople ? 1
               : kind == Quantity::Kind::kRows
                   ? static_cast<double>(static_cast<int64_t>(pair[kRowsWord]))
                   : AsDouble(pair[sum_word]) * factor};
  }
  const absl::Span<const CellAmount> person(amounts_.data(), part - amounts_.data());
  if (!asked.limit) return AddBySizeClass(person, tallies_[quantity]);
  AddWithinLimit(person, *asked.limit, tallies_[quantity]);
  return 0;
}

void PersonTallier::AddProfile(size_t quantity, size_t rows, absl::Span<const uint64_t> pairs) {
  const size_t cells = pairs.size() / words_;
  if (amounts_.size() < 2 * cells) amounts_.resize(2 * cells);
  for (size_t i = 0; i < cells; ++i) {
    const uint64_t* pair = &pairs[i * words_];
    amounts_[i] = {PersonLog::CellOf(pair), AsDouble(pair[word_of_[rows]])};
    amounts_[cells + i] = {PersonLog::CellOf(pair), AsDouble(pair[word_of_[quantity]])};
  }
  PersonProfile::Add({amounts_.data(), cells}, {amounts_.data() + cells, cells},
                     tallies_[quantity]);
}

void PersonTallier::AddWeighted(size_t quantity, absl::Span<const uint64_t> pairs,
                                const PersonFate& fate) {
  const Quantity::Kind kind = plan_.quantities[quantity].kind;
  Tally& tally = tallies_[quantity];
  const auto add_each = [&, words = words_, sum_word = word_of_[quantity]](auto add) {
    for (const uint64_t* pair = pairs.begin(); pair != pairs.end(); pair += words) {
      const uint64_t* sum = pair + sum_word;
      add(PersonLog::CellOf(pair),
          kind == Quantity::Kind::kPeople ? absl::int128(1)
          : kind == Quantity::Kind::kRows
              ? absl::int128(pair[kRowsWord])
              : WholeNumber(AsDouble(sum[0])) + WholeNumber(AsDouble(sum[1])));
    }
  };
  if (fate.size_class != 0) {
    Tally::ClassAdder adder = tally.AddPerson(fate.size_class);
    if (kind == Quantity::Kind::kHistogram) return;
    add_each([&](uint32_t cell, absl::int128 amount) { adder.Add(cell, 0, amount); });
  } else if (kind != Quantity::Kind::kHistogram) {
    add_each([&, weight = fate.weight](uint32_t cell, absl::int128 amount) {
      tally.Add(cell, weight == 1 ? amount : amount * weight);
    });
  }
}

void PersonTallier::AddHistogram(size_t quantity, absl::Span<const uint64_t> entries,
                                 const PersonFate& fate) {
  const bool by_rows = plan_.quantities[quantity].scaling == Quantity::Scaling::kByRows;
  for (const uint64_t* entry = entries.begin(); entry != entries.end(); entry += kHistogramWords) {
    if (!Keeps(fate, PersonLog::CellOf(entry))) continue;
    tallies_[quantity].Add({PersonLog::CellOf(entry), by_rows ? fate.size_class : 0,
                            static_cast<int64_t>(entry[kBucketWord]),
                            absl::int128(entry[kRowsWord]) * (by_rows ? fate.weight : 1)});
  }
}

}  // namespace optnoise::internal
