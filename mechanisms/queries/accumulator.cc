#include "optnoise/mechanisms/queries/accumulator.h"

#include <functional>
#include <utility>

#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/accumulation/internal/row_buffer.h"
#include "optnoise/mechanisms/accumulation/internal/table_totals.h"
#include "optnoise/mechanisms/accumulation/internal/tally_accumulator.h"

namespace optnoise {

class Accumulator::State {
 public:
  State(std::shared_ptr<const internal::QueryPlan> plan, uint64_t seed, absl::uint128 source)
      : plan_(std::move(plan)),
        rules_(plan_->schema->rules()),
        source_(source),
        keyer_(plan_->schema),
        buffer_(rules_.value_columns.size()),
        tallies_(plan_, seed,
                 {[this](uint32_t person) { return keyer_.PersonHash(person); },
                  [this](uint32_t cell) { return CellHash(cell); }}) {}

  absl::Status Add(const QueryRow& row) {
    refused_row_ = row.number;
    if (row.values.size() != rules_.value_columns.size()) {
      return Invalid("a row needs ", rules_.value_columns.size(), " values, not ",
                     row.values.size());
    }
    const size_t texts = rules_.group_by.size() + rules_.where.size();
    const absl::Span<const std::string_view> groups =
        row.groups.empty() && texts == 1 ? absl::MakeConstSpan(&row.group, 1) : row.groups;
    if (groups.size() != texts)
      return Invalid("a row needs ", texts, " groups, not ", groups.size());
    OPTNOISE_ASSIGN_OR_RETURN(const auto keys, keyer_.KeyRow(row.person, groups, row.number));
    if (keys) {
      buffer_.Add(
          keys->first, keys->second, [&row](size_t column) { return row.values[column]; },
          [this](const internal::KeyedBatch& batch) { tallies_.Add(batch); });
    }
    return absl::OkStatus();
  }

  absl::Status Read(TableSource& source) {
    const auto sink = [this](const internal::KeyedBatch& batch) { tallies_.Add(batch); };
    buffer_.Flush(sink);
    return keyer_.Read(source, sink);
  }

  const absl::Status& status() const { return keyer_.status(); }
  int64_t refused_row() const { return status().ok() ? refused_row_ : keyer_.refused_row(); }

  internal::TableTotals Finish() {
    buffer_.Flush([this](const internal::KeyedBatch& batch) { tallies_.Add(batch); });
    internal::TableTotals totals = {plan_, {source_}, {}, tallies_.Finish(), keyer_.Report()};
    for (uint32_t cell = 0; plan_->selects_groups() && cell < keyer_.cell_count(); ++cell) {
      totals.names.push_back(keyer_.CellNames(cell));
    }
    return totals;
  }

 private:
  // A public cell's number is public. Any other's is not, so its names are hashed.
  uint64_t CellHash(uint32_t cell) {
    if (!plan_->selects_groups()) return (cell + uint64_t{1}) * internal::kGoldenWord;
    while (cell_hashes_.size() <= cell) {
      uint64_t hash = 0;
      for (const std::string& name : keyer_.CellNames(cell_hashes_.size())) {
        hash = internal::Scramble(hash) + std::hash<std::string>()(name);
      }
      cell_hashes_.push_back(hash);
    }
    return cell_hashes_[cell];
  }

  std::shared_ptr<const internal::QueryPlan> plan_;
  const internal::RowRules& rules_;
  absl::uint128 source_;
  internal::RowKeyer keyer_;
  internal::RowBuffer buffer_;
  internal::TallyAccumulator tallies_;
  std::vector<uint64_t> cell_hashes_;
  int64_t refused_row_ = 0;
};

Accumulator::Accumulator(std::shared_ptr<const internal::QueryPlan> plan, uint64_t seed,
                         absl::uint128 source)
    : state_(std::make_unique<State>(std::move(plan), seed, source)) {}
Accumulator::Accumulator(Accumulator&&) noexcept = default;
Accumulator& Accumulator::operator=(Accumulator&&) noexcept = default;
Accumulator::~Accumulator() = default;

absl::Status Accumulator::Add(const QueryRow& row) {
  if (!state_) return Invalid("the accumulator is already finished");
  return state_->Add(row);
}

absl::Status Accumulator::Read(TableSource& source) {
  if (!state_) return Invalid("the accumulator is already finished");
  return state_->Read(source);
}

absl::StatusOr<PartialResult> Accumulator::Finish() {
  if (!state_) return Invalid("the accumulator is already finished");
  OPTNOISE_RETURN_IF_ERROR(state_->status());
  return PartialResult(std::exchange(state_, nullptr)->Finish());
}

int64_t Accumulator::refused_row() const { return state_ ? state_->refused_row() : 0; }

}  // namespace optnoise
