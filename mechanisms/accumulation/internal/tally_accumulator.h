// From keyed rows, in any order, to the exact tallies of a query's quantities.
//
// Rows are added up for each pair of a person and a cell. At the end each person in turn is held to
// the limits that were given, put in a size class where a limit is still to be chosen, and added to
// the tallies. All of that follows from the person's own rows and the seed, so adding or removing
// someone changes the tallies by their contribution alone.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "optnoise/lib/tables/internal/row_keyer.h"
#include "optnoise/mechanisms/accumulation/internal/person_log.h"
#include "optnoise/mechanisms/accumulation/internal/row_sample.h"
#include "optnoise/mechanisms/queries/internal/query_plan.h"
#include "optnoise/mechanisms/scaling/internal/size_class.h"
#include "optnoise/mechanisms/scaling/internal/tally.h"

namespace optnoise::internal {

// The numbers of people and cells depend on everyone, so they decide nothing. Random choices use
// these instead, which follow from the keys alone.
struct KeyHashes {
  std::function<uint64_t(uint32_t person)> person;
  std::function<uint64_t(uint32_t cell)> cell;
};

class TallyAccumulator {
 public:
  TallyAccumulator(std::shared_ptr<const QueryPlan> plan, uint64_t seed, KeyHashes hashes);
  TallyAccumulator(const TallyAccumulator&) = delete;
  TallyAccumulator& operator=(const TallyAccumulator&) = delete;

  // Its values are in the order of the plan's columns.
  void Add(const KeyedBatch& batch);
  // One for each quantity. Uses the accumulator up.
  std::vector<Tally> Finish();

 private:
  // What a person's histograms need to know of the rest of them.
  struct PersonFate {
    uint64_t rank_limit =
        UINT64_MAX;  // Cells of this rank or more are dropped, unless it is the most.
    uint32_t size_class = 0;
    int32_t weight = 1;
  };

  uint64_t SaltOf(uint32_t person) const;
  bool Keeps(const PersonFate& fate, uint64_t salt, uint32_t cell) const;
  absl::Span<const double> ResultsOf(size_t quantity, const KeyedBatch& batch);
  void AddRowsAsPeople(const KeyedBatch& batch);
  void AddToLogs(const KeyedBatch& batch);
  size_t CondensePairs(absl::Span<uint64_t> entries);
  size_t DropCells(uint32_t person, absl::Span<uint64_t> pairs, PersonFate& fate);
  PersonFate AddPerson(uint32_t person, absl::Span<uint64_t> entries);
  uint32_t AddByOwnSize(size_t quantity, absl::Span<const uint64_t> pairs, double factor);
  void AddWeighted(size_t quantity, absl::Span<const uint64_t> pairs, const PersonFate& fate);
  void AddHistograms(size_t quantity, PersonLog& log, const std::vector<PersonFate>& fates);

  std::shared_ptr<const QueryPlan> plan_;
  uint64_t seed_;
  KeyHashes hashes_;
  std::vector<Tally> tallies_;

  std::vector<size_t> word_of_;  // For each quantity that is a sum, where a pair's entry has it.
  std::optional<RowSample> sample_;
  // A pair's entry has its rows, then each sum as two doubles. A histogram's has rows and a bucket.
  PersonLog pairs_;
  std::vector<std::pair<size_t, PersonLog>> histograms_;  // With their quantities.

  std::vector<std::vector<double>> results_;  // Scratch space, as are the rest.
  std::vector<size_t> place_of_cell_;
  std::vector<uint64_t> ranks_;
  std::vector<CellAmount> amounts_;
};

}  // namespace optnoise::internal
