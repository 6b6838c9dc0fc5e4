#include "optnoise/mechanisms/queries/accumulator.h"

#include <cmath>

#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/queries/internal/bounding.h"
#include "optnoise/mechanisms/queries/internal/totals.h"

namespace optnoise {

class Accumulator::State {
 public:
  State(std::shared_ptr<const QueryShape> shape, uint64_t seed, absl::uint128 source)
      : shape_(std::move(shape)), source_(source), bounder_(*shape_, groups_, seed) {}

  absl::Status Add(const QueryRow& row) {
    if (row.values.size() != shape_->inputs.size()) {
      return Invalid("a row needs ", shape_->inputs.size(), " values, not ", row.values.size());
    }
    std::string person;
    if (!shape_->spec.row_is_person) {
      OPTNOISE_ASSIGN_OR_RETURN(person, shape_->PersonKey(row.person));
    }
    // Rows outside the list go before bounding, so that they use up nobody's share.
    const std::optional<std::string_view> name = shape_->GroupKey(row.group);
    if (!name) return absl::OkStatus();
    OPTNOISE_ASSIGN_OR_RETURN(const uint32_t group, groups_.Number(*name));
    if (shape_->spec.row_is_person) {
      Count(group, true, row.values);
    } else {
      bounder_.Add(std::move(person), group, row.values);
    }
    return absl::OkStatus();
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
  return PartialResult(std::exchange(state_, nullptr)->Finish());
}

}  // namespace optnoise
