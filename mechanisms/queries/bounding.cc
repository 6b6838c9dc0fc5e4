#include "optnoise/mechanisms/queries/internal/bounding.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <tuple>
#include <utility>

#include "optnoise/lib/support/status.h"

namespace optnoise {
namespace {

// The finaliser of SplitMix64.
uint64_t Scramble(uint64_t word) {
  word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9;
  word = (word ^ (word >> 27)) * 0x94d049bb133111eb;
  return word ^ (word >> 31);
}

constexpr size_t kSpareRows = 3;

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

// Unless it is inlined, GCC takes the map's prefetch for a call without effect, and drops it.
[[gnu::flatten]] void ContributionBounder::SaltAndPrefetch(QueuedRow& row) const {
  row.salt = Scramble(seed_ ^ std::hash<std::string>()(row.person));
  places_.prefetch(row.salt);
}

void ContributionBounder::Add(std::string&& person, uint64_t spelling, uint32_t group,
                              const QueryRow& given) {
  QueuedRow& row = queue_[queued_];
  row.person = std::move(person);
  row.spelling = spelling;
  row.number = given.number;
  SaltAndPrefetch(row);
  uint64_t* word = &queued_rows_[queued_ * stride_];
  *word = uint64_t{group} << 32;
  for (const double value : given.values) *++word = std::bit_cast<uint64_t>(value);
  if (++queued_ == kQueueLength) FlushQueue();
}

size_t ContributionBounder::PlaceOf(uint64_t slot, const QueuedRow& row) {
  const auto [entry, is_new] = places_.try_emplace(slot, people_.size());
  if (is_new) {
    people_.push_back({{}, 0, row.salt, row.spelling, keys_.size(), row.person.size()});
    keys_ += row.person;
  }
  return entry->second;
}

void ContributionBounder::FlushQueue() {
  const absl::Span<QueuedRow> rows(queue_.data(), std::exchange(queued_, 0));
  for (QueuedRow& row : rows) {
    row.owner = PlaceOf(row.salt, row);
    __builtin_prefetch(&people_[row.owner]);
    __builtin_prefetch(&people_[row.owner].key_size);
  }
  for (const QueuedRow& row : rows) {
    const Person& person = people_[row.owner];
    __builtin_prefetch(&keys_[person.key_start]);
    __builtin_prefetch(&keys_[person.key_start + person.key_size]);
    __builtin_prefetch(person.rows.data());
    __builtin_prefetch(person.rows.data() + person.rows.size());
  }
  for (size_t i = 0; i < rows.size(); ++i) {
    QueuedRow& row = rows[i];
    for (uint64_t slot = row.salt; KeyOf(people_[row.owner]) != row.person;) {
      row.owner = PlaceOf(++slot, row);
    }
    if (people_[row.owner].spelling != row.spelling && !respelled_row_) respelled_row_ = row.number;
    Append(people_[row.owner], &queued_rows_[i * stride_]);
  }
}

// A row that is dropped now would be dropped at the end too, so when to trim is free to choose.
// Leaving room for half as many rows again spreads the cost of sorting over them.
void ContributionBounder::Append(Person& person, uint64_t* row) {
  if (person.rows.size() + stride_ > person.rows.capacity()) {
    Trim(person);
    const size_t kept = person.rows.size() / stride_;
    person.rows.reserve((kept + kept / 2 + kSpareRows) * stride_);
  }
  *row |= Scramble(person.salt + ++person.rows_seen * 0x9e3779b97f4a7c15) >> 32;
  person.rows.insert(person.rows.end(), row, row + stride_);
}

void ContributionBounder::Trim(Person& person) {
  std::vector<uint64_t>& rows = person.rows;
  if (rows.size() <= stride_) return;
  ranked_.clear();
  for (size_t start = 0; start < rows.size(); start += stride_) {
    const uint32_t group = GroupOf(rows[start]);
    ranked_.push_back({Scramble(person.salt ^ groups_.hash(group)), group,
                       static_cast<uint32_t>(rows[start]), start});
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
  places_ = {};
  for (Person& person : people_) {
    Trim(person);
    const std::vector<uint64_t>& rows = person.rows;
    for (size_t start = 0; start < rows.size(); start += stride_) {
      for (size_t i = 1; i < stride_; ++i) values[i - 1] = std::bit_cast<double>(rows[start + i]);
      const uint32_t group = GroupOf(rows[start]);
      visit(group, start == 0 || group != GroupOf(rows[start - stride_]), values);
    }
  }
  people_ = std::vector<Person>();
  keys_.clear();
}

}  // namespace optnoise
