#include "optnoise/mechanisms/accumulation/internal/tally_accumulator.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <future>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/mechanisms/scaling/internal/bytes.h"
#include "optnoise/mechanisms/scaling/internal/parallel.h"

namespace optnoise::internal {
namespace {

using QuantityKind = Quantity::Kind;

// This tunes speed and memory only.
constexpr size_t kSparePairs = 32;

}  // namespace

TallyAccumulator::TallyAccumulator(std::shared_ptr<const QueryPlan> plan, uint64_t seed,
                                   KeyHashes hashes)
    : plan_(std::move(plan)),
      seed_(Scramble(seed)),
      hashes_(std::move(hashes)),
      tallies_(plan_->quantities.size()),
      pairs_(PairCondenser::NewPair(*plan_), kSparePairs,
             [this](uint32_t, absl::Span<uint64_t> entries) {
               return condenser_.Condense(entries, pairs_.words());
             }),
      results_(plan_->quantities.size()) {
  for (size_t i = 0; i < plan_->quantities.size(); ++i) {
    if (plan_->quantities[i].kind == QuantityKind::kHistogram)
      histograms_.emplace_back(i, NewHistogramLog());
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
    if (quantity.kind == QuantityKind::kHistogram) {
      tally.AddRows(batch.cells, results);
      continue;
    }
    const bool by_own_size = quantity.scaling == Quantity::Scaling::kByOwnSize;
    for (size_t row = 0; row < batch.rows; ++row) {
      const CellAmount person = {batch.cells[row], results[row]};
      if (!by_own_size) {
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
  for (size_t i = 0; i < tallies_.size(); ++i) {
    if (plan_->quantities[i].kind == QuantityKind::kSum)
      summands.push_back(ResultsOf(i, batch).data());
  }
  uint32_t last_cell = last_cell_;
  for (size_t row = 0, rows = batch.rows; row < rows; ++row) {
    last_cell = std::max(last_cell, batch.cells[row]);
    uint64_t* word = pairs_.Append(batch.people[row], batch.cells[row]);
    for (const double* summand : summands) *word++ = std::bit_cast<uint64_t>(summand[row]);
  }
  last_cell_ = last_cell;
  logged_rows_ += batch.rows;
  for (auto& [quantity, log] : histograms_) {
    const absl::Span<const double> buckets = ResultsOf(quantity, batch);
    for (size_t row = 0; row < batch.rows; ++row) {
      if (std::isnan(buckets[row])) continue;
      *log.Append(batch.people[row], batch.cells[row]) = static_cast<int64_t>(buckets[row]);
    }
  }
}

std::vector<Tally> TallyAccumulator::Finish() {
  const DefaultFloatingPoint environment;
  if (sample_) sample_->Drain([this](const KeyedBatch& batch) { AddToLogs(batch); });
  if (logged_rows_ == 0) return std::move(tallies_);
  std::vector<uint64_t> cell_hashes;
  if (std::cmp_greater_equal(last_cell_,
                             plan_->spec.groups_per_person.value_or(kMostCellsOfPerson))) {
    cell_hashes.reserve(last_cell_ + size_t{1});
    for (uint32_t cell = 0; cell <= last_cell_; ++cell) cell_hashes.push_back(hashes_.cell(cell));
  }
  const LoggedPeople people = {*plan_, pairs_, histograms_,
                               [this](uint32_t person) { return SaltOf(person); }, cell_hashes};
  std::atomic<size_t> next_block = 0;
  const auto tally_blocks = [&] {
    const DefaultFloatingPoint on_this_thread;
    PersonTallier tallier(people);
    for (size_t block = next_block++; block < pairs_.blocks(); block = next_block++) {
      tallier.AddBlock(block);
    }
    return tallier.TakeTallies();
  };
  const size_t threads = ThreadsFor(pairs_.blocks(), logged_rows_);
  std::vector<std::future<std::vector<Tally>>> others;
  for (size_t i = 1; i < threads; ++i) others.push_back(std::async(tally_blocks));
  std::vector<Tally> tallies = tally_blocks();
  for (auto& other : others) {
    std::vector<Tally> more = other.get();
    for (size_t i = 0; i < tallies.size(); ++i) tallies[i].Absorb(std::move(more[i]));
  }
  return tallies;
}

}  // namespace optnoise::internal
