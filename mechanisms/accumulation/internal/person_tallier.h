// Adds people to tallies, one at a time and each from their own entries alone.
//
// A person is held to the limits that were given, and put in a size class where a limit is still to
// be chosen. Tallies are exact and add, so it does not matter which tallier takes which people.
#pragma once

#include <absl/types/span.h>

#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "optnoise/mechanisms/accumulation/internal/person_log.h"
#include "optnoise/mechanisms/queries/internal/query_plan.h"
#include "optnoise/mechanisms/scaling/internal/size_class.h"
#include "optnoise/mechanisms/scaling/internal/tally.h"

namespace optnoise::internal {

// Adds up one person's entries for each cell. Such a pair has its rows, then each sum as two
// doubles.
class PairCondenser {
 public:
  static PersonLog::NewEntry NewPair(const QueryPlan& plan);
  size_t Condense(absl::Span<uint64_t> entries, size_t words);

 private:
  struct Slot {
    uint64_t round = 0;  // The slot is empty in any other.
    size_t place = 0;
  };
  std::vector<Slot> slots_;
  uint64_t round_ = 0;
};

// A histogram's entry has rows and a bucket.
PersonLog NewHistogramLog();

// All that is known of the people. Talliers only read it, so they may run on threads.
struct LoggedPeople {
  const QueryPlan& plan;
  const PersonLog& pairs;
  const std::vector<std::pair<size_t, PersonLog>>& histograms;  // With their quantities.
  std::function<uint64_t(uint32_t person)> salt;
  absl::Span<const uint64_t> cell_hashes;  // Needed only if someone may have too many cells.
};

class PersonTallier {
 public:
  explicit PersonTallier(const LoggedPeople& people);

  void AddBlock(size_t block);
  std::vector<Tally> TakeTallies() { return std::move(tallies_); }  // One for each quantity.

 private:
  // What a person's histograms need to know of the rest of them.
  struct PersonFate {
    // Cells of this rank or more are dropped, unless it is the most.
    uint64_t rank_limit = UINT64_MAX;
    uint64_t salt = 0;
    uint32_t size_class = 0;
    int32_t weight = 1;
  };

  uint64_t RankOf(const PersonFate& fate, uint32_t cell) const;
  bool Keeps(const PersonFate& fate, uint32_t cell) const;
  size_t DropCells(uint32_t person, absl::Span<uint64_t> pairs, PersonFate& fate);
  PersonFate AddPerson(uint32_t person, absl::Span<uint64_t> entries);
  uint32_t AddByOwnSize(size_t quantity, absl::Span<const uint64_t> pairs, double factor);
  void AddProfile(size_t quantity, size_t rows, absl::Span<const uint64_t> pairs);
  void AddWeighted(size_t quantity, absl::Span<const uint64_t> pairs, const PersonFate& fate);
  void AddHistogram(size_t quantity, absl::Span<const uint64_t> entries, const PersonFate& fate);

  const LoggedPeople& people_;
  const QueryPlan& plan_;
  size_t words_;                 // Of a pair.
  std::vector<size_t> word_of_;  // For each quantity that is a sum, where a pair has it.
  std::vector<Tally> tallies_;

  PairCondenser condenser_;  // Scratch space, as are the rest.
  std::vector<PersonFate> fates_;
  std::vector<uint64_t> sorted_;
  std::vector<uint64_t> ranks_;
  std::vector<CellAmount> amounts_;
};

}  // namespace optnoise::internal
