#include "optnoise/mechanisms/queries/internal/bounding.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <tuple>

#include "optnoise/lib/support/status.h"

namespace optnoise {
namespace {

// The finaliser of SplitMix64.
uint64_t Scramble(uint64_t word) {
  word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9;
  word = (word ^ (word >> 27)) * 0x94d049bb133111eb;
  return word ^ (word >> 31);
}

uint32_t GroupOf(uint64_t head) { return head >> 32; }

}  // namespace

absl::StatusOr<uint32_t> GroupNumbers::Number(std::string_view name) {
  const auto known = numbers_.find(absl::string_view(name.data(), name.size()));
  if (known != numbers_.end()) return known->second;
  if (size() == kMostGroups) return Invalid("a table may have at most ", kMostGroups, " groups");
  const auto number = static_cast<uint32_t>(size());
  numbers_.try_emplace(names_.emplace_back(name), number);
  hashes_.push_back(std::hash<std::string_view>()(name));
  return number;
}

ContributionBounder::ContributionBounder(const QueryShape& shape, const GroupNumbers& groups,
                                         uint64_t seed)
    : groups_(groups),
      most_groups_(shape.spec.groups_per_person),
      most_rows_(shape.spec.rows_per_group),
      stride_(1 + shape.inputs.size()),
      seed_(Scramble(seed)),
      queued_rows_(kQueueLength * stride_) {}

uint64_t ContributionBounder::Salt(std::string_view person) const {
  return Scramble(seed_ ^ std::hash<std::string_view>()(person));
}

void ContributionBounder::Add(std::string&& person, uint32_t group,
                              absl::Span<const double> values) {
  people_.prefetch(person);
  queued_people_[queued_] = std::move(person);
  uint64_t* word = &queued_rows_[queued_ * stride_];
  *word = uint64_t{group} << 32;
  for (const double value : values) *++word = std::bit_cast<uint64_t>(value);
  if (++queued_ == kQueueLength) FlushQueue();
}

void ContributionBounder::FlushQueue() {
  people_.reserve(people_.size() + queued_);  // So that no insertion moves the others.
  std::array<Person*, kQueueLength> owners{};
  for (size_t i = 0; i < queued_; ++i) {
    owners[i] = &people_[queued_people_[i]];
    const std::vector<uint64_t>& rows = owners[i]->rows;
    __builtin_prefetch(rows.data());
    __builtin_prefetch(rows.data() + rows.size());
  }
  for (size_t i = 0; i < queued_; ++i) {
    Person& person = *owners[i];
    const uint64_t salt = Salt(queued_people_[i]);
    if (person.rows.size() + stride_ > person.rows.capacity()) MakeRoom(salt, person.rows);
    uint64_t* row = &queued_rows_[i * stride_];
    *row |= Scramble(salt + ++person.rows_seen * 0x9e3779b97f4a7c15) >> 32;
    person.rows.insert(person.rows.end(), row, row + stride_);
  }
  queued_ = 0;
}

// A row that is dropped now would be dropped at the end too, so when this runs does not matter.
// Leaving room for half as many rows again spreads the cost of sorting over them.
void ContributionBounder::MakeRoom(uint64_t salt, std::vector<uint64_t>& rows) {
  Trim(salt, rows);
  const size_t kept = rows.size() / stride_;
  rows.reserve((kept + kept / 2 + 2) * stride_);
}

void ContributionBounder::Trim(uint64_t salt, std::vector<uint64_t>& rows) {
  if (rows.size() <= stride_) return;
  ranked_.clear();
  for (size_t start = 0; start < rows.size(); start += stride_) {
    const uint32_t group = GroupOf(rows[start]);
    ranked_.push_back(
        {Scramble(salt ^ groups_.hash(group)), group, static_cast<uint32_t>(rows[start]), start});
  }
  std::sort(ranked_.begin(), ranked_.end(), [this](const RankedRow& a, const RankedRow& b) {
    if (a.rank != b.rank) return a.rank < b.rank;
    if (a.group != b.group) return groups_.name(a.group) < groups_.name(b.group);
    return std::tie(a.priority, a.start) < std::tie(b.priority, b.start);
  });
  unsorted_.assign(rows.begin(), rows.end());
  size_t end = 0;
  int64_t groups = 0;
  int64_t rows_in_group = 0;
  for (size_t i = 0; i < ranked_.size(); ++i) {
    if (i == 0 || ranked_[i].group != ranked_[i - 1].group) {
      if (++groups > most_groups_) break;
      rows_in_group = 0;
    }
    if (++rows_in_group > most_rows_) continue;
    for (size_t word = 0; word < stride_; ++word) rows[end++] = unsorted_[ranked_[i].start + word];
  }
  rows.resize(end);
}

void ContributionBounder::Drain(Visitor visit) {
  FlushQueue();
  std::vector<double> values(stride_ - 1);
  for (auto& [key, person] : people_) {
    std::vector<uint64_t>& rows = person.rows;
    Trim(Salt(key), rows);
    for (size_t start = 0; start < rows.size(); start += stride_) {
      for (size_t i = 1; i < stride_; ++i) values[i - 1] = std::bit_cast<double>(rows[start + i]);
      const uint32_t group = GroupOf(rows[start]);
      visit(group, start == 0 || group != GroupOf(rows[start - stride_]), values);
    }
    rows = std::vector<uint64_t>();  // Freed while it is in the cache.
  }
  people_ = {};
}

}  // namespace optnoise
