#include "optnoise/mechanisms/queries/partial_result.h"

#include <absl/strings/str_join.h>

#include <algorithm>

#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/accumulation/internal/table_totals.h"
#include "optnoise/mechanisms/scaling/internal/size_class.h"

namespace optnoise {
namespace {

// In the units of the rows: whatever a size class or a weight multiplied it by is taken out.
std::vector<Rational> ExactByCell(const internal::TableTotals& totals, size_t quantity) {
  using Scaling = internal::Quantity::Scaling;
  const internal::QueryPlan& plan = *totals.plan;
  const Scaling scaling = plan.quantities[quantity].scaling;
  const bool weighed = scaling == Scaling::kByRows && plan.row_limit == internal::RowLimit::kGiven;
  std::vector<Rational> sums(totals.cell_count());
  totals.tallies[quantity].ForEach([&](const internal::TallyEntry& entry) {
    Rational amount = ExactValue::FromWhole(entry.amount).ToRational();
    if (scaling == Scaling::kByOwnSize && entry.size_class != 0) {
      amount *= ToRational(internal::UnitOfClass(entry.size_class));
    }
    sums[entry.cell] += weighed ? amount / plan.row_weight() : amount;
  });
  return sums;
}

}  // namespace

PartialResult::PartialResult(internal::TableTotals totals)
    : totals_(std::make_unique<internal::TableTotals>(std::move(totals))) {}
PartialResult::PartialResult(PartialResult&&) noexcept = default;
PartialResult& PartialResult::operator=(PartialResult&&) noexcept = default;
PartialResult::~PartialResult() = default;

absl::Status PartialResult::CheckUnused() const {
  return totals_ ? absl::OkStatus() : Invalid("the partial result was already merged or released");
}

absl::Status PartialResult::Merge(PartialResult other) {
  OPTNOISE_RETURN_IF_ERROR(CheckUnused());
  OPTNOISE_RETURN_IF_ERROR(other.CheckUnused());
  if (totals_->plan->fingerprint != other.totals_->plan->fingerprint) {
    return Invalid(
        "the partial result belongs to a query with other parameters; to merge with one that was "
        "stored when a missing limit meant 1, state those limits");
  }
  return totals_->Merge(*other.totals_);
}

absl::StatusOr<std::string> PartialResult::Serialize() const {
  OPTNOISE_RETURN_IF_ERROR(CheckUnused());
  return EncodeTotals(*totals_);
}

absl::StatusOr<ReadingReport> PartialResult::Report() const {
  OPTNOISE_RETURN_IF_ERROR(CheckUnused());
  return totals_->report;
}

absl::StatusOr<std::vector<InsecureGroupTotals>> PartialResult::InsecureTotals() const {
  OPTNOISE_RETURN_IF_ERROR(CheckUnused());
  const internal::QueryPlan& plan = *totals_->plan;
  std::vector<uint32_t> cells;
  std::vector<InsecureGroupTotals> groups;
  for (uint32_t cell = 0; cell < totals_->cell_count(); ++cell) {
    const auto at = [&](size_t quantity) {
      return static_cast<int64_t>(totals_->tallies[quantity].At(cell));
    };
    if (at(internal::kPeopleQuantity) == 0) continue;
    cells.push_back(cell);
    groups.push_back({absl::StrJoin(totals_->NamesOf(cell), ","),
                      at(internal::kPeopleQuantity),
                      at(internal::kRowsQuantity),
                      {},
                      {}});
  }
  for (const internal::AskedFigure& figure : plan.figures) {
    const bool is_sum = figure.kind == internal::FigureKind::kSum;
    if (!is_sum && figure.kind != internal::FigureKind::kMean) continue;
    const auto list = is_sum ? &InsecureGroupTotals::sums : &InsecureGroupTotals::means;
    for (InsecureGroupTotals& group : groups) (group.*list).emplace_back();
    const std::optional<internal::ColumnQuantities>& column = plan.exposed[figure.place];
    if (!column) continue;
    const std::vector<Rational> present = ExactByCell(*totals_, column->present);
    const std::vector<Rational> units = ExactByCell(*totals_, column->units);
    for (size_t i = 0; i < cells.size(); ++i) {
      (groups[i].*list).back() = {
          static_cast<int64_t>(ToDouble(present[cells[i]], Rounding::kDown)),
          present[cells[i]] * ToRational(column->origin) +
              units[cells[i]] * ToRational(column->unit)};
    }
  }
  std::sort(groups.begin(), groups.end(),
            [](const auto& a, const auto& b) { return a.group < b.group; });
  return groups;
}

}  // namespace optnoise
