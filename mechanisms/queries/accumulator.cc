#include "optnoise/mechanisms/queries/accumulator.h"

#include <cmath>
#include <functional>

#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/queries/internal/bounding.h"
#include "optnoise/mechanisms/queries/internal/totals.h"

namespace optnoise {

class Accumulator::State {
 public:
  State(std::shared_ptr<const QueryShape> shape, uint64_t seed, absl::uint128 source)
      : shape_(std::move(shape)), source_(source), bounder_(*shape_, groups_, seed) {}

  absl::Status Add(const QueryRow& row) {
    last_row_ = row.number;
    if (row.values.size() != shape_->inputs.size()) {
      return Invalid("a row needs ", shape_->inputs.size(), " values, not ", row.values.size());
    }
    std::string person;
    if (!shape_->spec.row_is_person) {
      OPTNOISE_ASSIGN_OR_RETURN(person, shape_->PersonKey(row.person));
    }
    // Rows outside the list go before bounding, so that they use up nobody's share.
    const std::optional<std::string_view> name = shape_->GroupKey(row.group, scratch_);
    if (!name) return absl::OkStatus();
    OPTNOISE_ASSIGN_OR_RETURN(const uint32_t group, groups_.Number(*name));
    if (shape_->spec.row_is_person) {
      Count(group, true, row.values);
      return absl::OkStatus();
    }
    const uint64_t spelling = SpellingHash(row.person, person);
    bounder_.Add(std::move(person), spelling, group, row);
    return CheckSpellings();
  }

  absl::Status Flush() {
    bounder_.FlushQueue();
    return CheckSpellings();
  }

  int64_t refused_row() const { return bounder_.respelled_row().value_or(last_row_); }

  absl::Status CheckSpellings() const {
    if (!bounder_.respelled_row()) return absl::OkStatus();
    return Invalid(
        "the person differs from an earlier one only in letter case, spacing or how a number is "
        "written; use person_keys exact if they are two people, or person_keys merged if they are "
        "one");
  }

  TableTotals Finish() {
    bounder_.Drain([this](uint32_t group, bool first, absl::Span<const double> values) {
      Count(group, first, values);
    });
    TableTotals table{shape_, {source_}, {}};
    table.groups.reserve(totals_.size());
    for (uint32_t group = 0; group < totals_.size(); ++group) {
      if (totals_[group].people > 0) table.groups[groups_.name(group)] = std::move(totals_[group]);
    }
    return table;
  }

 private:
  uint64_t SpellingHash(std::string_view text, std::string_view key) {
    if (shape_->spec.person_keys != PersonKeys::kChecked || text == key) return 0;
    const std::string_view spelling = shape_->Spelling(text, scratch_);
    return spelling == key ? 0 : std::hash<std::string_view>()(spelling);
  }

  void Count(uint32_t group, bool new_person, absl::Span<const double> values) {
    if (group >= totals_.size()) {
      totals_.resize(groups_.size(), GroupTotals(shape_->columns.size()));
    }
    GroupTotals& totals = totals_[group];
    totals.people += new_person ? 1 : 0;
    ++totals.rows;
    ColumnTotal* total = totals.columns.data();
    for (const SummedColumn& column : shape_->columns) {
      if (const double value = values[column.input]; !std::isnan(value)) {
        ++total->present;
        total->units += column.ToUnits(value);
      }
      ++total;
    }
  }

  std::shared_ptr<const QueryShape> shape_;
  absl::uint128 source_;
  GroupNumbers groups_;
  ContributionBounder bounder_;
  std::vector<GroupTotals> totals_;  // By group number.
  std::string scratch_;
  int64_t last_row_ = 0;
};

Accumulator::Accumulator(std::shared_ptr<const QueryShape> shape, uint64_t seed,
                         absl::uint128 source)
    : state_(std::make_unique<State>(std::move(shape), seed, source)) {}
Accumulator::Accumulator(Accumulator&&) noexcept = default;
Accumulator& Accumulator::operator=(Accumulator&&) noexcept = default;
Accumulator::~Accumulator() = default;

absl::Status Accumulator::Add(const QueryRow& row) {
  if (!state_) return Invalid("the accumulator is already finished");
  return state_->Add(row);
}

absl::StatusOr<PartialResult> Accumulator::Finish() {
  if (!state_) return Invalid("the accumulator is already finished");
  OPTNOISE_RETURN_IF_ERROR(state_->Flush());
  return PartialResult(std::exchange(state_, nullptr)->Finish());
}

int64_t Accumulator::refused_row() const { return state_ ? state_->refused_row() : 0; }

}  // namespace optnoise
