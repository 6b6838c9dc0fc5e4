// Counts, sums and means, measured together, where each person has whole rows within known limits.
#include <array>
#include <cmath>
#include <optional>

#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/statistics/internal/all_statistics.h"
#include "optnoise/mechanisms/statistics/internal/bounded/estimator.h"

namespace optnoise::internal {
namespace {

class BoundedStatistic final : public Statistic {
 public:
  BoundedStatistic(StatisticPlanner& planner, std::vector<AskedFigure> figures)
      : figures_(std::move(figures)) {
    asked_.groups_per_person = planner.spec().groups_per_person.value_or(1);
    asked_.rows_per_group = planner.spec().rows_per_group.value_or(1);
    asked_.public_groups = planner.public_groups();
    for (const AskedFigure& figure : figures_) {
      const bool is_mean = figure.kind == FigureKind::kMean;
      if (!is_mean && figure.kind != FigureKind::kSum) {
        asked_.count = true;
        columns_.push_back(0);
        continue;
      }
      const size_t column = columns_.emplace_back(ColumnOf(figure, planner));
      (is_mean ? asked_.mean_columns : asked_.sum_columns).push_back(column);
      asked_.columns[column].has_mean |= is_mean;
      planner.Expose(figure, quantities_[column]);
    }
  }

  double weight() const override {
    return std::max(1.0, static_cast<double>(asked_.columns.size()));
  }

  absl::Status Prepare(const RowReach& /*reach*/, Allowance allowance) override {
    OPTNOISE_ASSIGN_OR_RETURN(TotalsDesign design, TotalsDesign::For(asked_, allowance));
    OPTNOISE_ASSIGN_OR_RETURN(TotalsEstimator estimator, TotalsEstimator::For(asked_, design));
    prepared_[allowance.gaussian ? 1 : 0] = {std::move(design), std::move(estimator)};
    return absl::OkStatus();
  }

  std::string mechanism(bool gaussian) const override { return For(gaussian).design.noise->name(); }
  bool weighs_delta() const override { return true; }
  bool uses_delta() const override { return Only().uses_delta(); }
  std::optional<Guarantee> guarantee() const override { return Only().guarantee(); }

  absl::StatusOr<std::vector<FigureForecast>> Forecast(const RowReach& /*reach*/,
                                                       Allowance allowance) const override {
    const TotalsEstimator& estimator = For(allowance.gaussian).estimator;
    std::vector<FigureForecast> forecasts;
    for (size_t i = 0; i < figures_.size(); ++i) {
      const FigureKind kind = figures_[i].kind;
      forecasts.push_back(kind == FigureKind::kSum    ? estimator.SumError(columns_[i])
                          : kind == FigureKind::kMean ? estimator.MeanError(columns_[i])
                                                      : estimator.CountError());
      forecasts.back().figure = figures_[i].name;
      forecasts.back().noise = mechanism(allowance.gaussian);
    }
    return forecasts;
  }

  absl::Status Release(const GroupTotals& totals, Allowance allowance,
                       ReleasedTable& table) const override {
    const auto& [design, estimator] = For(allowance.gaussian);
    const std::vector<absl::int128> exact = Measure(totals, design.layout);
    const size_t stride = design.layout.measurements.size();
    const size_t dimension = design.noise->dimension();  // One group, or all that are listed.
    std::vector<double> noisy(exact.size());
    for (size_t start = 0; start < exact.size(); start += dimension) {
      OPTNOISE_RETURN_IF_ERROR(
          design.noise->Add({&exact[start], dimension}, {&noisy[start], dimension}));
    }
    for (size_t group = 0; group < totals.groups; ++group) {
      const double* own = &noisy[group * stride];
      for (size_t i = 0; i < figures_.size(); ++i) {
        const FigureKind kind = figures_[i].kind;
        table[group].figures[figures_[i].place] =
            kind == FigureKind::kSum    ? estimator.Sum(columns_[i], own)
            : kind == FigureKind::kMean ? estimator.Mean(columns_[i], own)
                                        : estimator.Count(own);
      }
    }
    return absl::OkStatus();
  }

 private:
  struct Prepared {
    TotalsDesign design;
    TotalsEstimator estimator;
  };

  const Prepared& For(bool gaussian) const { return prepared_[gaussian ? 1 : 0]; }
  const TotalsNoise& Only() const { return *For(!For(false).design.noise).design.noise; }

  size_t ColumnOf(const AskedFigure& figure, StatisticPlanner& planner) {
    for (size_t i = 0; i < asked_.columns.size(); ++i) {
      const SummedColumn& column = asked_.columns[i];
      if (column.input == figure.input && column.low == figure.of.low &&
          column.high == figure.of.high) {
        return i;
      }
    }
    const SummedColumn column = asked_.columns.emplace_back(figure.input, figure.of);
    Quantity units = SumOf(figure, "units", [column](double value) {
      return static_cast<double>(column.ToUnits(value));  // It has no more digits than the value.
    });
    units.most_summand = std::max(-column.low, column.high) * column.units_per_one;
    quantities_.push_back({planner.Add(RowsWithValue(figure)), planner.Add(std::move(units)),
                           1 / column.units_per_one});
    return asked_.columns.size() - 1;
  }

  std::vector<absl::int128> Measure(const GroupTotals& totals, const TotalsLayout& layout) const {
    const std::vector<absl::int128> rows = totals.Sums(kRowsQuantity);
    std::vector<std::array<std::vector<absl::int128>, 2>> columns;
    columns.reserve(quantities_.size());
    for (const ColumnQuantities& column : quantities_) {
      columns.push_back({totals.Sums(column.present), totals.Sums(column.units)});
    }
    std::vector<absl::int128> exact;
    exact.reserve(totals.groups * layout.measurements.size());
    BoundedTotals own;
    own.columns.resize(columns.size());
    for (size_t group = 0; group < totals.groups; ++group) {
      own.rows = static_cast<int64_t>(rows[group]);
      for (size_t i = 0; i < columns.size(); ++i) {
        own.columns[i] = {static_cast<int64_t>(columns[i][0][group]), columns[i][1][group]};
      }
      for (const Measurement& measurement : layout.measurements) {
        exact.push_back(measurement.Of(own));
      }
    }
    return exact;
  }

  std::vector<AskedFigure> figures_;
  std::vector<size_t> columns_;  // Of each figure.
  BoundedFigures asked_;
  std::vector<ColumnQuantities> quantities_;  // Of each column.
  std::array<Prepared, 2> prepared_;          // For a pure allowance, and for a Gaussian one.
};

}  // namespace

absl::Status PlanBoundedTotals(StatisticPlanner& planner) {
  if (!planner.has_whole_rows()) return absl::OkStatus();
  const QuerySpec& spec = planner.spec();
  std::vector<AskedFigure> figures = planner.Claim([&spec](const AskedFigure& figure) {
    switch (figure.kind) {
      case FigureKind::kPeople:
        return spec.rows_per_group == 1;
      case FigureKind::kCount:
        return true;
      case FigureKind::kSum:
        return figure.of.has_bounds() && !TotalLimitOf(spec, figure.of.column);
      case FigureKind::kMean:
        return figure.of.has_bounds();
      default:
        return false;
    }
  });
  if (!figures.empty())
    planner.Add(std::make_unique<BoundedStatistic>(planner, std::move(figures)));
  return absl::OkStatus();
}

}  // namespace optnoise::internal
