// What a query may ask for, and the figures that it then has.
#include <absl/strings/str_format.h>

#include <algorithm>

#include "optnoise/lib/privacy/parameters.h"
#include "optnoise/lib/privacy/sensitivity.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/queries/internal/query_plan.h"

namespace optnoise {

absl::StatusOr<BoundedColumn> BoundedColumn::Between(std::string column, double low, double high) {
  if (!(low < high))
    return Invalid("the lower bound of ", column, " must be below the upper bound");
  const double size = std::max(-low, high);
  if (size < Sensitivity::kLeastBound || size > Sensitivity::kMostBound) {
    return Invalid("the size of the larger bound of ", column, " must be from ",
                   Sensitivity::kLeastBound, " to ", Sensitivity::kMostBound);
  }
  return BoundedColumn{std::move(column), low, high};
}

namespace internal {
namespace {

absl::Status CheckRowLimits(const QuerySpec& spec) {
  for (const auto& [name, limit] : {std::pair("groups per person", spec.groups_per_person),
                                    std::pair("rows per group", spec.rows_per_group),
                                    std::pair("rows per person", spec.rows_per_person)}) {
    if (!limit) continue;
    if (*limit < 1 || *limit > QuerySpec::kMostPerPerson) {
      return Invalid(name, " must be from 1 to ", QuerySpec::kMostPerPerson, ", not ", *limit);
    }
    if (spec.row_is_person && *limit > 1) {
      return Invalid("if each row is a person, ", name,
                     " must be 1: to protect someone with several rows, name the column that says "
                     "whose they are");
    }
    if (spec.rows_per_person && *limit > *spec.rows_per_person) {
      return Invalid("the limits contradict each other: ", name, " is ", *limit,
                     ", but rows per person is only ", *spec.rows_per_person);
    }
  }
  return absl::OkStatus();
}

absl::Status CheckTotalLimits(const QuerySpec& spec) {
  for (const TotalLimit& total : spec.totals_per_person) {
    const auto same_column = [&total](const auto& other) { return other.column == total.column; };
    if (!(total.limit >= Sensitivity::kLeastBound && total.limit <= Sensitivity::kMostBound)) {
      return Invalid("the total per person of ", total.column, " must be from ",
                     Sensitivity::kLeastBound, " to ", Sensitivity::kMostBound);
    }
    if (std::none_of(spec.sums.begin(), spec.sums.end(), same_column)) {
      return Invalid("a total per person limits a sum, and no sum of ", total.column,
                     " is asked for");
    }
    if (std::count_if(spec.totals_per_person.begin(), spec.totals_per_person.end(), same_column) >
        1) {
      return Invalid("the limits contradict each other: the total per person of ", total.column,
                     " is given twice");
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckQuerySpec(const QuerySpec& spec) {
  const Budget budget{spec.epsilon, spec.delta, spec.mu_squared};
  OPTNOISE_RETURN_IF_ERROR(budget.Check());
  OPTNOISE_RETURN_IF_ERROR(
      CheckEpsilon(budget.is_gaussian() ? budget.MuDown() : budget.EpsilonDown()));
  OPTNOISE_RETURN_IF_ERROR(CheckRowLimits(spec));
  OPTNOISE_RETURN_IF_ERROR(CheckTotalLimits(spec));
  if (!(spec.selection_share > 0 && spec.selection_share < 1)) {
    return Invalid("the selection share must be above 0 and below 1");
  }
  if (spec.public_groups && !spec.grouped) return Invalid("a list of groups needs a grouped query");
  if (spec.grouped && !spec.group_by.empty()) {
    return Invalid("give either grouped or group_by, not both");
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<AskedFigure>> ListFigures(const QuerySpec& spec,
                                                     std::vector<std::string>& inputs) {
  std::vector<AskedFigure> figures;
  const auto add = [&figures](FigureKind kind, std::string_view prefix,
                              const std::vector<BoundedColumn>& columns, double rank = 0) {
    for (const BoundedColumn& of : columns) {
      figures.push_back({0, kind, Concat(prefix, '_', of.column), of, 0, rank});
    }
  };
  add(FigureKind::kSum, "sum", spec.sums);
  add(FigureKind::kMean, "mean", spec.means);
  add(FigureKind::kQuantile, "median", spec.medians, 0.5);
  for (const ColumnQuantile& quantile : spec.quantiles) {
    if (!(quantile.rank > 0 && quantile.rank < 1)) {
      return Invalid("a quantile must be above 0 and below 1, not ", quantile.rank);
    }
    add(FigureKind::kQuantile, absl::StrFormat("p%.12g", 100 * quantile.rank), {quantile.of},
        quantile.rank);
  }
  add(FigureKind::kVariance, "variance", spec.variances);
  add(FigureKind::kStddev, "stddev", spec.stddevs);
  if (figures.size() > QuerySpec::kMostStatistics) {
    return Invalid("a query may have at most ", QuerySpec::kMostStatistics,
                   " sums, means and other statistics of columns");
  }
  for (auto figure = figures.begin(); figure != figures.end(); ++figure) {
    const BoundedColumn& of = figure->of;
    if (of.has_bounds()) {
      OPTNOISE_RETURN_IF_ERROR(BoundedColumn::Between(of.column, of.low, of.high).status());
    }
    if (std::any_of(figures.begin(), figure,
                    [&figure](const AskedFigure& other) { return other.name == figure->name; })) {
      return Invalid("the same statistic of ", of.column, " is asked for twice");
    }
    figure->input = std::find(inputs.begin(), inputs.end(), of.column) - inputs.begin();
    if (figure->input == inputs.size()) inputs.push_back(of.column);
  }
  if (spec.count) figures.insert(figures.begin(), {0, FigureKind::kCount, "count"});
  if (spec.people) figures.insert(figures.begin(), {0, FigureKind::kPeople, "people"});
  for (size_t place = 0; place < figures.size(); ++place) figures[place].place = place;
  return figures;
}

}  // namespace internal
}  // namespace optnoise
