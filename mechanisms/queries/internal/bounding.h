// Holds each person to a number of groups, and a number of rows in each.
//
// A person keeps the groups of least rank, and in each the rows of least priority. A rank is a
// hash of the seed, the person and the group's name, and a priority is a hash of the seed, the
// person and the row's place among that person's rows. So for every seed, what is kept of one
// person is a function of their own rows, and adding or removing them changes nobody else's
// contribution. Privacy needs only that: the hash's quality decides only how even the choice is.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>
#include <absl/types/span.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "optnoise/mechanisms/queries/accumulator.h"
#include "optnoise/mechanisms/queries/internal/shape.h"

namespace optnoise {

// Numbers the groups as they appear. The numbers depend on everyone, so they decide nothing.
class GroupNumbers {
 public:
  static constexpr size_t kMostGroups = 100'000'000;

  absl::StatusOr<uint32_t> Number(std::string_view name);
  const std::string& name(uint32_t number) const { return names_[number]; }
  uint64_t hash(uint32_t number) const { return hashes_[number]; }
  size_t size() const { return names_.size(); }

 private:
  absl::flat_hash_map<std::string, uint32_t> numbers_;
  std::vector<std::string> names_;
  std::vector<uint64_t> hashes_;
};

class ContributionBounder {
 public:
  // `first` marks one row for each person in each group.
  using Visitor = absl::FunctionRef<void(uint32_t group, bool first, absl::Span<const double>)>;

  ContributionBounder(const QueryShape& shape, const GroupNumbers& groups, uint64_t seed);

  // `spelling` is a hash of how the person was written. It is compared when the queue is flushed.
  void Add(std::string&& person, uint64_t spelling, uint32_t group, const QueryRow& given);
  void FlushQueue();
  // The number of the first row whose person had come before with another spelling.
  std::optional<int64_t> respelled_row() const { return respelled_row_; }
  // Visits the rows that are kept, and forgets everyone.
  void Drain(Visitor visit);

 private:
  // A row is one word with its group and priority, then a word for each value.
  struct Person {
    std::vector<uint64_t> rows;
    uint64_t rows_seen = 0;
    uint64_t salt = 0;
    uint64_t spelling = 0;
    size_t key_start = 0;  // In keys_.
    size_t key_size = 0;
  };
  struct QueuedRow {
    std::string person;
    uint64_t salt = 0;
    uint64_t spelling = 0;
    int64_t number = 0;
    size_t owner = 0;  // Its place in people_.
  };
  struct RankedRow {
    uint64_t rank;
    uint32_t group;
    uint32_t priority;
    size_t start;
  };
  // Rows wait in a short queue, so that their people are fetched from memory side by side.
  static constexpr size_t kQueueLength = 32;

  std::string_view KeyOf(const Person& person) const {
    return {&keys_[person.key_start], person.key_size};
  }
  void SaltAndPrefetch(QueuedRow& row) const;
  size_t PlaceOf(uint64_t slot, const QueuedRow& row);
  void Append(Person& person, uint64_t* row);
  void Trim(Person& person);

  const GroupNumbers& groups_;
  int64_t most_groups_;
  int64_t most_rows_;
  size_t stride_;
  uint64_t seed_;
  std::vector<Person> people_;
  std::string keys_;  // End to end, which spares an allocation for each.
  // From a salt to a place in people_. Whoever finds another key there tries the next number.
  absl::flat_hash_map<uint64_t, size_t> places_;
  std::optional<int64_t> respelled_row_;

  size_t queued_ = 0;
  std::array<QueuedRow, kQueueLength> queue_;
  std::vector<uint64_t> queued_rows_;
  std::vector<RankedRow> ranked_;  // Scratch space for Trim.
  std::vector<uint64_t> unsorted_;
};

}  // namespace optnoise
