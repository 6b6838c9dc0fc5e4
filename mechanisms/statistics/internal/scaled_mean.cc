// The mean of a column with bounds, where people are scaled by their rows.
//
// It measures each group's weighted distances from the lower bound, and from the upper. A row gives
// the two together the width of the bounds, times its weight. So a person moves them by at most
// that width times their reach, in either norm.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/mechanisms/statistics/internal/all_statistics.h"

namespace optnoise::internal {
namespace {

class ScaledMean final : public Statistic {
 public:
  ScaledMean(StatisticPlanner& planner, AskedFigure figure) : figure_(std::move(figure)) {
    const double low = figure_.of.low;
    const double high = figure_.of.high;
    const double units_per_one = std::ldexp(Quantity::kMostSummand / 2, -std::ilogb(high - low));
    // No step reverses the order of two values, so this is from 0 to its value at `high`.
    const auto above_low = [=](double value) {
      return std::trunc((std::clamp(value, low, high) - low) * units_per_one);
    };
    width_ = static_cast<int64_t>(above_low(high));
    quantities_ = {planner.Add(RowsWithValue(figure_)),
                   planner.Add(SumOf(figure_, "above", above_low)), 1 / units_per_one, low};
    planner.Expose(figure_, quantities_);
  }

  std::string mechanism(bool gaussian) const override { return gaussian ? "gaussian" : "laplace"; }

  absl::StatusOr<std::vector<FigureForecast>> Forecast(const RowReach& reach,
                                                       Allowance allowance) const override {
    const IndependentNoise noise(allowance, reach.l1, reach.l2);
    const double deviation = noise.StandardDeviation() * (figure_.of.high - figure_.of.low);
    return std::vector<FigureForecast>{{figure_.name, noise.name(), deviation,
                                        deviation * noise.BarInDeviations(),
                                        "divided by the group's rows"}};
  }

  absl::Status Release(const GroupTotals& totals, Allowance allowance,
                       ReleasedTable& table) const override {
    const std::vector<absl::int128> present = totals.Sums(quantities_.present);
    const std::vector<absl::int128> above = totals.Sums(quantities_.units);
    std::vector<absl::int128> exact;
    exact.reserve(2 * totals.groups);
    for (size_t group = 0; group < totals.groups; ++group) {
      exact.insert(exact.end(), {above[group], present[group] * width_ - above[group]});
    }
    const auto row = static_cast<double>(width_ * totals.row_weight);
    const IndependentNoise noise(allowance, MultiplyUp(totals.reach.l1, row),
                                 MultiplyUp(totals.reach.l2, row));
    OPTNOISE_ASSIGN_OR_RETURN(const std::vector<double> noisy, noise.AddTo(exact));
    const double bar = noise.StandardDeviation() * noise.BarInDeviations();
    for (size_t group = 0; group < totals.groups; ++group) {
      table[group].figures[figure_.place] =
          Estimate(noisy[2 * group], noisy[2 * group + 1], bar, totals.scaled_away);
    }
    return absl::OkStatus();
  }

 private:
  // Fieller's interval. If the true mean is at u in [0, 1], (1 - u) above - u below is noise alone,
  // and its bar is greatest at an end of any range of u. Rows that were scaled away could lie at
  // either bound.
  Figure Estimate(double above, double below, double bar, double scaled_away) const {
    const BoundedColumn& bounds = figure_.of;
    const double rows = above + below;
    if (rows <= std::numbers::sqrt2 * bar) return {std::nan(""), bounds.low, bounds.high};
    Figure share = {std::clamp(above / rows, 0.0, 1.0), 0, 1};
    for (int round = 0; round < 2; ++round) {
      const double farthest = std::max(share.high, 1 - share.low);
      const double reach = bar * std::hypot(farthest, 1 - farthest) / rows;
      share.low = std::max(0.0, share.value - reach);
      share.high = std::min(1.0, share.value + reach);
    }
    const auto at = [&bounds](double u) { return std::lerp(bounds.low, bounds.high, u); };
    return {at(share.value), at(share.low * (1 - scaled_away)),
            at(std::lerp(share.high, 1.0, scaled_away))};
  }

  AskedFigure figure_;
  int64_t width_ = 0;  // Of the bounds, in units.
  ColumnQuantities quantities_;
};

}  // namespace

absl::Status PlanScaledMeans(StatisticPlanner& planner) {
  const auto wanted = [](const AskedFigure& figure) {
    return figure.kind == FigureKind::kMean && figure.of.has_bounds();
  };
  for (AskedFigure& figure : planner.Claim(wanted)) {
    planner.Add(std::make_unique<ScaledMean>(planner, std::move(figure)));
  }
  return absl::OkStatus();
}

}  // namespace optnoise::internal
