#include "optnoise/mechanisms/queries/partial_result.h"

#include <algorithm>

#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/queries/internal/totals.h"

namespace optnoise {

PartialResult::PartialResult(TableTotals totals)
    : totals_(std::make_unique<TableTotals>(std::move(totals))) {}
PartialResult::PartialResult(PartialResult&&) noexcept = default;
PartialResult& PartialResult::operator=(PartialResult&&) noexcept = default;
PartialResult::~PartialResult() = default;

absl::Status PartialResult::CheckUnused() const {
  return totals_ ? absl::OkStatus() : Invalid("the partial result was already merged or released");
}

absl::Status PartialResult::CheckQuery(const std::string& fingerprint) const {
  OPTNOISE_RETURN_IF_ERROR(CheckUnused());
  if (totals_->shape->fingerprint == fingerprint) return absl::OkStatus();
  return Invalid("the partial result belongs to a query with other parameters");
}

absl::Status PartialResult::Merge(PartialResult other) {
  OPTNOISE_RETURN_IF_ERROR(CheckUnused());
  OPTNOISE_RETURN_IF_ERROR(other.CheckQuery(totals_->shape->fingerprint));
  for (const absl::uint128 source : other.totals_->sources) {
    if (totals_->sources.contains(source)) {
      return Invalid("this partial result is already merged in, and its people would count twice");
    }
  }
  for (const auto& [name, added] : other.totals_->groups) {
    const auto group = totals_->groups.find(name);
    if (group != totals_->groups.end() &&
        group->second.rows + added.rows > GroupTotals::kMostRows) {
      return Invalid("a group may have at most ", GroupTotals::kMostRows, " rows");
    }
  }
  totals_->sources.merge(other.totals_->sources);
  for (const auto& [name, added] : other.totals_->groups) {
    GroupTotals& group = totals_->groups[name];
    group.people += added.people;
    group.rows += added.rows;
    group.columns.resize(added.columns.size());
    for (size_t i = 0; i < added.columns.size(); ++i) {
      group.columns[i].present += added.columns[i].present;
      group.columns[i].units += added.columns[i].units;
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> PartialResult::Serialize() const {
  OPTNOISE_RETURN_IF_ERROR(CheckUnused());
  return EncodeTotals(*totals_);
}

absl::StatusOr<std::vector<InsecureGroupTotals>> PartialResult::InsecureTotals() const {
  OPTNOISE_RETURN_IF_ERROR(CheckUnused());
  const QueryShape& shape = *totals_->shape;
  const auto read = [&shape](const GroupTotals& group, const std::vector<size_t>& places) {
    std::vector<InsecureGroupTotals::Column> columns;
    for (const size_t place : places) {
      const ColumnTotal& total = group.columns[place];
      const Rational units_per_one = ToRational(shape.columns[place].units_per_one);
      columns.push_back({total.present, Rational(ToBigInt(total.units)) / units_per_one});
    }
    return columns;
  };
  std::vector<InsecureGroupTotals> groups;
  for (const auto& [name, group] : totals_->groups) {
    groups.push_back({name, group.people, group.rows, read(group, shape.sum_columns),
                      read(group, shape.mean_columns)});
  }
  std::sort(groups.begin(), groups.end(),
            [](const auto& a, const auto& b) { return a.group < b.group; });
  return groups;
}

}  // namespace optnoise
