#include "optnoise/mechanisms/accumulation/internal/tally_accumulator.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/mechanisms/scaling/internal/bytes.h"
#include "optnoise/mechanisms/scaling/internal/row_weights.h"

namespace optnoise::internal {
namespace {

using QuantityKind = Quantity::Kind;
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

size_t WordsOfPair(const QueryPlan& plan) {
  const auto is_sum = [](const Quantity& quantity) { return quantity.kind == QuantityKind::kSum; };
  return 2 + 2 * std::count_if(plan.quantities.begin(), plan.quantities.end(), is_sum);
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

TallyAccumulator::TallyAccumulator(std::shared_ptr<const QueryPlan> plan, uint64_t seed,
                                   KeyHashes hashes)
    : plan_(std::move(plan)),
      seed_(Scramble(seed)),
      hashes_(std::move(hashes)),
      tallies_(plan_->quantities.size()),
      word_of_(plan_->quantities.size()),
      pairs_(WordsOfPair(*plan_), 16,
             [this](uint32_t, absl::Span<uint64_t> entries) { return CondensePairs(entries); }),
      results_(plan_->quantities.size()) {
  size_t word = 2;
  for (size_t i = 0; i < plan_->quantities.size(); ++i) {
    const QuantityKind kind = plan_->quantities[i].kind;
    if (kind == QuantityKind::kSum) word_of_[i] = std::exchange(word, word + 2);
    if (kind == QuantityKind::kHistogram) {
      histograms_.emplace_back(i, PersonLog(3, 1024, CondenseBuckets));
    }
  }
  // Without values it does not matter which rows are kept.
  const size_t values = plan_->schema->rules().value_columns.size();
  const QuerySpec& spec = plan_->spec;
  if (spec.rows_per_group && values > 0 && !spec.row_is_person) {
    sample_.emplace(values, *spec.rows_per_group,
                    [this](uint32_t person) { return SaltOf(person); });
  }
}

uint64_t TallyAccumulator::SaltOf(uint32_t person) const {
  return Scramble(seed_ ^ hashes_.person(person));
}

void TallyAccumulator::Add(const KeyedBatch& batch) {
  const DefaultFloatingPoint environment;
  if (plan_->spec.row_is_person) {
    AddRowsAsPeople(batch);
  } else if (sample_) {
    sample_->Add(batch);
  } else {
    AddToLogs(batch);
  }
}

absl::Span<const double> TallyAccumulator::ResultsOf(size_t quantity, const KeyedBatch& batch) {
  const Quantity& asked = plan_->quantities[quantity];
  std::vector<double>& results = results_[quantity];
  results.resize(batch.rows, 1);
  if (asked.of_values) {
    asked.of_values(batch.values[asked.input].first(batch.rows), absl::MakeSpan(results));
  }
  return results;
}

void TallyAccumulator::AddRowsAsPeople(const KeyedBatch& batch) {
  for (size_t i = 0; i < tallies_.size(); ++i) {
    const Quantity& quantity = plan_->quantities[i];
    const absl::Span<const double> results = ResultsOf(i, batch);
    Tally& tally = tallies_[i];
    const bool by_own_size = quantity.scaling == Quantity::Scaling::kByOwnSize;
    for (size_t row = 0; row < batch.rows; ++row) {
      const CellAmount person = {batch.cells[row], results[row]};
      if (quantity.kind == QuantityKind::kHistogram) {
        if (std::isnan(person.amount)) continue;
        tally.Add({person.cell, 0, static_cast<int64_t>(person.amount), 1});
      } else if (!by_own_size) {
        tally.Add(person.cell, static_cast<int64_t>(person.amount));
      } else if (quantity.limit) {
        AddWithinLimit({&person, 1}, *quantity.limit, tally);
      } else {
        AddBySizeClass({&person, 1}, tally);
      }
    }
  }
}

void TallyAccumulator::AddToLogs(const KeyedBatch& batch) {
  std::vector<const double*> summands;
  for (size_t i = 0; i < word_of_.size(); ++i) {
    if (word_of_[i] != 0) summands.push_back(ResultsOf(i, batch).data());
  }
  for (size_t row = 0; row < batch.rows; ++row) {
    uint64_t* word = pairs_.Append(batch.people[row], batch.cells[row]);
    *word = 1;
    for (const double* summand : summands) {
      *++word = std::bit_cast<uint64_t>(summand[row]);
      *++word = 0;
    }
  }
  for (auto& [quantity, log] : histograms_) {
    const absl::Span<const double> buckets = ResultsOf(quantity, batch);
    for (size_t row = 0; row < batch.rows; ++row) {
      if (std::isnan(buckets[row])) continue;
      uint64_t* word = log.Append(batch.people[row], batch.cells[row]);
      word[0] = 1;
      word[1] = static_cast<int64_t>(buckets[row]);
    }
  }
}

// A place that another person left behind cannot pass for this one's: the entry there would have
// another cell, or lie past the end.
size_t TallyAccumulator::CondensePairs(absl::Span<uint64_t> entries) {
  const size_t words = pairs_.words();
  size_t end = 0;
  for (size_t start = 0; start < entries.size(); start += words) {
    const uint64_t* entry = &entries[start];
    const uint32_t cell = PersonLog::CellOf(entry);
    if (cell >= place_of_cell_.size()) place_of_cell_.resize(cell + 1);
    size_t& place = place_of_cell_[cell];
    if (place < end && entries[place] == entry[0]) {
      entries[place + kRowsWord] += entry[kRowsWord];
      for (size_t word = 2; word < words; word += 2) {
        AddTwoDoubles(entry + word, &entries[place + word]);
      }
    } else {
      place = end;
      for (size_t word = 0; word < words; ++word) entries[end++] = entry[word];
    }
  }
  return end;
}

bool TallyAccumulator::Keeps(const PersonFate& fate, uint64_t salt, uint32_t cell) const {
  return fate.rank_limit == UINT64_MAX || Scramble(salt ^ hashes_.cell(cell)) / 2 < fate.rank_limit;
}

// The cells of least rank stay. Two that tie for the last place both go.
size_t TallyAccumulator::DropCells(uint32_t person, absl::Span<uint64_t> pairs, PersonFate& fate) {
  const size_t words = pairs_.words();
  const size_t most = plan_->spec.groups_per_person.value_or(kMostCellsOfPerson);
  if (pairs.size() <= most * words) return pairs.size();
  const uint64_t salt = SaltOf(person);
  ranks_.clear();
  for (size_t start = 0; start < pairs.size(); start += words) {
    ranks_.push_back(Scramble(salt ^ hashes_.cell(PersonLog::CellOf(&pairs[start]))) / 2);
  }
  const auto first_dropped = ranks_.begin() + static_cast<ptrdiff_t>(most);
  std::nth_element(ranks_.begin(), first_dropped, ranks_.end());
  fate.rank_limit = *first_dropped;
  size_t end = 0;
  for (size_t start = 0; start < pairs.size(); start += words) {
    if (!Keeps(fate, salt, PersonLog::CellOf(&pairs[start]))) continue;
    for (size_t word = 0; word < words; ++word) pairs[end++] = pairs[start + word];
  }
  return end;
}

TallyAccumulator::PersonFate TallyAccumulator::AddPerson(uint32_t person,
                                                         absl::Span<uint64_t> entries) {
  const QuerySpec& spec = plan_->spec;
  PersonFate fate;
  entries = entries.first(CondensePairs(entries));
  entries = entries.first(DropCells(person, entries, fate));
  uint64_t rows = 0;
  for (size_t start = 0; start < entries.size(); start += pairs_.words()) {
    uint64_t& in_cell = entries[start + kRowsWord];
    rows += in_cell = std::min<uint64_t>(in_cell, spec.rows_per_group.value_or(INT64_MAX));
  }
  const auto size = static_cast<double>(rows);
  const double limit = spec.rows_per_person ? static_cast<double>(*spec.rows_per_person) : size;
  const bool chosen = plan_->row_limit == RowLimit::kChosen;
  if (chosen) fate.size_class = AddByOwnSize(plan_->rows_quantity, entries, 1);
  if (plan_->row_limit == RowLimit::kGiven) {
    fate.weight = static_cast<int32_t>(RowWeightFor(size, limit));
  }
  for (size_t i = 0; i < tallies_.size(); ++i) {
    const Quantity& quantity = plan_->quantities[i];
    if (quantity.scaling != Quantity::Scaling::kByOwnSize) {
      AddWeighted(i, entries, quantity.scaling == Quantity::Scaling::kByRows ? fate : PersonFate());
    } else if (!chosen || i != plan_->rows_quantity) {
      AddByOwnSize(i, entries, size > limit ? limit / size : 1);
    }
  }
  return fate;
}

// A sum is first scaled by `factor`, for a limit on the person's rows.
uint32_t TallyAccumulator::AddByOwnSize(size_t quantity, absl::Span<const uint64_t> pairs,
                                        double factor) {
  const Quantity& asked = plan_->quantities[quantity];
  amounts_.clear();
  for (size_t start = 0; start < pairs.size(); start += pairs_.words()) {
    const uint64_t* pair = &pairs[start];
    const double amount = asked.kind == QuantityKind::kPeople ? 1
                          : asked.kind == QuantityKind::kRows
                              ? static_cast<double>(pair[kRowsWord])
                              : AsDouble(pair[word_of_[quantity]]) * factor;
    amounts_.push_back({PersonLog::CellOf(pair), amount});
  }
  if (!asked.limit) return AddBySizeClass(amounts_, tallies_[quantity]);
  AddWithinLimit(amounts_, *asked.limit, tallies_[quantity]);
  return 0;
}

void TallyAccumulator::AddWeighted(size_t quantity, absl::Span<const uint64_t> pairs,
                                   const PersonFate& fate) {
  const QuantityKind kind = plan_->quantities[quantity].kind;
  Tally& tally = tallies_[quantity];
  if (fate.size_class != 0) tally.AddPerson(fate.size_class);
  if (kind == QuantityKind::kHistogram) return;
  for (size_t start = 0; start < pairs.size(); start += pairs_.words()) {
    const uint64_t* pair = &pairs[start];
    const uint64_t* sum = pair + word_of_[quantity];
    const absl::int128 amount = kind == QuantityKind::kPeople ? absl::int128(1)
                                : kind == QuantityKind::kRows
                                    ? absl::int128(pair[kRowsWord])
                                    : WholeNumber(AsDouble(sum[0])) + WholeNumber(AsDouble(sum[1]));
    if (fate.size_class == 0) {
      tally.Add(PersonLog::CellOf(pair), amount * fate.weight);
    } else {
      tally.Add({PersonLog::CellOf(pair), fate.size_class, 0, amount});
    }
  }
}

void TallyAccumulator::AddHistograms(size_t quantity, PersonLog& log,
                                     const std::vector<PersonFate>& fates) {
  const bool by_rows = plan_->quantities[quantity].scaling == Quantity::Scaling::kByRows;
  log.Drain([&](uint32_t person, absl::Span<uint64_t> entries) {
    const PersonFate& fate = fates[person];
    const uint64_t salt = SaltOf(person);
    for (size_t start = 0; start < entries.size(); start += log.words()) {
      const uint64_t* entry = &entries[start];
      if (!Keeps(fate, salt, PersonLog::CellOf(entry))) continue;
      tallies_[quantity].Add({PersonLog::CellOf(entry), by_rows ? fate.size_class : 0,
                              static_cast<int64_t>(entry[kBucketWord]),
                              absl::int128(entry[kRowsWord]) * (by_rows ? fate.weight : 1)});
    }
  });
}

std::vector<Tally> TallyAccumulator::Finish() {
  const DefaultFloatingPoint environment;
  if (sample_) sample_->Drain([this](const KeyedBatch& batch) { AddToLogs(batch); });
  std::vector<PersonFate> fates;
  pairs_.Drain([&](uint32_t person, absl::Span<uint64_t> entries) {
    const PersonFate fate = AddPerson(person, entries);
    if (histograms_.empty()) return;
    fates.resize(person + 1);
    fates[person] = fate;
  });
  for (auto& [quantity, log] : histograms_) AddHistograms(quantity, log, fates);
  return std::move(tallies_);
}

}  // namespace optnoise::internal
