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
#include "optnoise/mechanisms/accumulation/internal/person_tallier.h"
#include "optnoise/mechanisms/accumulation/internal/row_sample.h"
#include "optnoise/mechanisms/queries/internal/query_plan.h"
#include "optnoise/mechanisms/scaling/internal/size_class.h"
#include "optnoise/mechanisms/scaling/internal/tally.h"

namespace optnoise::internal {

// The numbers of people and cells depend on everyone, so they decide nothing. Random choices use
// these instead, which follow from the keys alone.
struct KeyHashes {
  std::function<uint64_t(uint32_t person)> person;  // Finish calls it on several threads.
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
  uint64_t SaltOf(uint32_t person) const;
  absl::Span<const double> ResultsOf(size_t quantity, const KeyedBatch& batch);
  void AddRowsAsPeople(const KeyedBatch& batch);
  void AddToLogs(const KeyedBatch& batch);

  std::shared_ptr<const QueryPlan> plan_;
  uint64_t seed_;
  KeyHashes hashes_;
  std::vector<Tally> tallies_;  // Of rows that are people.

  std::optional<RowSample> sample_;
  PersonLog pairs_;
  std::vector<std::pair<size_t, PersonLog>> histograms_;  // With their quantities.
  size_t logged_rows_ = 0;
  uint32_t last_cell_ = 0;

  std::vector<std::vector<double>> results_;  // Scratch space, as is the next.
  PairCondenser condenser_;
};

}  // namespace optnoise::internal
