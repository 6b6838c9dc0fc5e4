// Means, variances and standard deviations of a column whose bounds are left out.
//
// A little of the allowance finds the centre and the bulk of the values. The rest measures a spline
// whose knots go on outward, each twice as far as the last. That costs no more than one pair of
// bounds, and shows with the whole allowance how far the rows really reach.
#include <absl/strings/str_format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/statistics/internal/all_statistics.h"
#include "optnoise/mechanisms/statistics/internal/moments/control_estimates.h"
#include "optnoise/mechanisms/statistics/internal/moments/moment_figures.h"
#include "optnoise/mechanisms/statistics/internal/ranks/location.h"

namespace optnoise::internal {
namespace {

constexpr int kOuterKnots = 7;
constexpr double kFarthestKnot = 1e300;
// A column with rows this many scales from its centre has a long tail on that side.
constexpr double kScalesOfLongTail = 32;

// Small groups have no rows near the table's edge, and knots further in spare them its noise.
std::vector<double> KnotsAround(const Location& location, std::pair<double, double> reaches,
                                bool several_groups) {
  std::vector<double> knots = {location.centre};
  for (const double reach : {-reaches.first, reaches.second}) {
    for (int j = 0; j <= kOuterKnots; ++j) knots.push_back(location.centre + std::ldexp(reach, j));
    for (double inner = reach / 4;
         several_groups && std::abs(inner) > 2 * location.scale && std::isfinite(inner);
         inner /= 4) {
      knots.push_back(location.centre + inner);
    }
  }
  for (double& knot : knots) knot = std::clamp(knot, -kFarthestKnot, kFarthestKnot);
  std::ranges::sort(knots);
  knots.erase(std::unique(knots.begin(), knots.end()), knots.end());
  return knots;
}

// A row's shares add up to its weight, so a person's norms are within their reach.
std::vector<absl::int128> ControlTotals(const std::vector<Histogram>& groups,
                                        const Spline& spline) {
  std::vector<absl::int128> totals(groups.size() * spline.controls());
  for (size_t group = 0; group < groups.size(); ++group) {
    for (const auto& [bucket, weight] : groups[group]) {
      const Spline::RowShares split = spline.Split(GridPoint(bucket));
      for (int i = 0; i <= spline.degree(); ++i) {
        totals[group * spline.controls() + split.first_control + i] +=
            absl::int128(weight) * static_cast<int64_t>(split.shares[i]);
      }
    }
  }
  return totals;
}

Figure OpenFigure(FigureKind kind, double value) {
  return {value, kind == FigureKind::kMean ? -HUGE_VAL : 0, HUGE_VAL};
}

// The histogram moved each value to its grid, by at most `rounding`. That moves a mean or a
// standard deviation by no more, however many rows there are.
Figure AllowingFor(double rounding, FigureKind kind, Figure figure) {
  if (kind == FigureKind::kMean)
    return {figure.value, figure.low - rounding, figure.high + rounding};
  const double power = kind == FigureKind::kVariance ? 2 : 1;
  const auto moved = [power](double end, double by) {
    return std::pow(std::max(0.0, std::pow(end, 1 / power) + by), power);
  };
  return {figure.value, std::min(figure.low, moved(figure.low, -rounding)),
          std::max(figure.high, moved(figure.high, rounding))};
}

class MomentsWithoutBounds final : public Statistic {
 public:
  MomentsWithoutBounds(std::vector<AskedFigure> figures, size_t quantity)
      : figures_(std::move(figures)), quantity_(quantity) {
    for (const AskedFigure& figure : figures_) {
      if (figure.kind != FigureKind::kMean) degree_ = 2;
    }
  }

  double weight() const override { return std::sqrt(static_cast<double>(figures_.size())); }
  std::string mechanism(bool gaussian) const override { return gaussian ? "gaussian" : "laplace"; }

  absl::StatusOr<std::vector<FigureForecast>> Forecast(const RowReach& reach,
                                                       Allowance allowance) const override {
    const IndependentNoise noise(allowance, reach.l1, reach.l2);
    std::vector<FigureForecast> forecasts;
    for (const AskedFigure& figure : figures_) {
      const double deviation = noise.StandardDeviation();
      forecasts.push_back(
          {figure.name, noise.name(), deviation, deviation * noise.BarInDeviations(),
           Concat("times the ", figure.kind == FigureKind::kVariance ? "squared " : "",
                  "width of the chosen bounds over the group's rows, roughly")});
    }
    return forecasts;
  }

  absl::Status Release(const GroupTotals& totals, Allowance allowance,
                       ReleasedTable& table) const override {
    const DefaultFloatingPoint environment;
    if (totals.groups == 0) return absl::OkStatus();
    BitSource& bits = SecureBits();
    OPTNOISE_RETURN_IF_ERROR(bits.Prepare());
    const std::vector<Histogram> groups = totals.Histograms(quantity_);
    Locator locator(groups, totals, allowance, bits);
    OPTNOISE_ASSIGN_OR_RETURN(const std::optional<Location> location, locator.Locate());
    if (!location) return LeaveBlank(table);
    OPTNOISE_ASSIGN_OR_RETURN(const auto reaches, locator.Reaches(*location));
    std::vector<double> knots = KnotsAround(*location, reaches, groups.size() > 1);
    if (knots.size() < kOuterKnots) return LeaveBlank(table);  // At the end of the doubles.
    const Spline spline(std::move(knots), degree_);

    const double row = Spline::kWholeRow * static_cast<double>(totals.row_weight);
    const IndependentNoise noise(locator.Rest(), totals.reach.l1 * row, totals.reach.l2 * row);
    OPTNOISE_ASSIGN_OR_RETURN(std::vector<double> measured,
                              noise.AddTo(ControlTotals(groups, spline)));
    for (double& total : measured) total /= row;
    const double deviation = noise.StandardDeviation() / row;
    const ControlEstimates estimates(measured, spline.controls(), degree_, deviation);
    if (estimates.table().first > estimates.table().last) return LeaveBlank(table);

    const std::vector<ControlPoint> points =
        spline.ControlPoints(location->centre, location->scale);
    const auto bounds = ToKnots(estimates.table(), {0, 0}, points.size());
    table.bounds.push_back(
        {column(), spline.knots()[bounds.first / degree_], spline.knots()[bounds.last / degree_]});
    table.notes.push_back(Concat(
        "The bounds of '", column(), "' were chosen privately: ",
        absl::StrFormat("%.7g to %.7g.", table.bounds.back().low, table.bounds.back().high)));
    // Intervals allow for a tail that is too thin to see: one more piece, or two beyond a long one.
    const auto unseen = [&](size_t end) -> size_t {
      return std::abs(points[end].first) > kScalesOfLongTail ? 2 : 1;
    };
    const std::pair more = {unseen(bounds.first), unseen(bounds.last)};
    const bool closed = totals.scaled_away < 1;
    bool beyond = false;
    for (size_t group = 0; group < groups.size(); ++group) {
      const ControlEstimates::Group rows = estimates.ForGroup(group);
      const auto [first, last] = ToKnots(rows.stretch, more, points.size());
      const size_t count = last - first + 1;
      const MomentFigures moments(
          {absl::MakeSpan(points).subspan(first, count),
           absl::MakeSpan(measured).subspan(group * points.size() + first, count),
           absl::MakeSpan(rows.rows).subspan(first, count), deviation * noise.BarInDeviations(),
           totals.scaled_away},
          location->centre, location->scale);
      const double farthest =
          std::max(-spline.knots()[first / degree_], spline.knots()[last / degree_]);
      const double grid_step = std::ldexp(farthest, kBitsBelowGrid - 52);
      for (const AskedFigure& asked : figures_) {
        table[group].figures[asked.place] =
            AllowingFor(grid_step, asked.kind, FigureOf(asked.kind, moments, rows, closed));
      }
      beyond = beyond || rows.beyond_below + rows.beyond_above > 0;
    }
    if (beyond) {
      table.notes.push_back(Concat("Some values of '", column(), "' lie far beyond its bounds, so ",
                                   "intervals are open on that side. Give bounds to close them."));
    }
    return absl::OkStatus();
  }

 private:
  const std::string& column() const { return figures_[0].of.column; }

  // Widens a stretch to whole pieces, and by `more` pieces below and above.
  ControlEstimates::Stretch ToKnots(ControlEstimates::Stretch stretch,
                                    std::pair<size_t, size_t> more, size_t controls) const {
    const auto step = static_cast<size_t>(degree_);
    return {(std::max(stretch.first / step, more.first) - more.first) * step,
            std::min(((stretch.last + step - 1) / step + more.second) * step, controls - 1)};
  }

  static Figure FigureOf(FigureKind kind, const MomentFigures& moments,
                         const ControlEstimates::Group& rows, bool closed) {
    const double all = std::accumulate(rows.rows.begin(), rows.rows.end(), 0.0);
    const double beyond = rows.beyond_below + rows.beyond_above;
    if (beyond > all / 2) return OpenFigure(kind, NAN);
    Figure figure = moments.Of(kind);
    if (!moments.has_rows() || !closed) return OpenFigure(kind, figure.value);
    if (kind == FigureKind::kMean) {
      if (rows.beyond_below > 0) figure.low = -HUGE_VAL;
      if (rows.beyond_above > 0) figure.high = HUGE_VAL;
    } else if (beyond > 0) {
      figure.low *= 1 - beyond / all;
      figure.high = HUGE_VAL;
    }
    return figure;
  }

  absl::Status LeaveBlank(ReleasedTable& table) const {
    for (ReleasedRow& row : table) {
      for (const AskedFigure& asked : figures_)
        row.figures[asked.place] = OpenFigure(asked.kind, NAN);
    }
    table.notes.push_back(TooFewForBounds(column()));
    return absl::OkStatus();
  }

  std::vector<AskedFigure> figures_;
  size_t quantity_;
  int degree_ = 1;
};

}  // namespace

absl::Status PlanMomentsWithoutBounds(StatisticPlanner& planner) {
  const auto wanted = [](const AskedFigure& figure) {
    return !figure.of.has_bounds() &&
           (figure.kind == FigureKind::kMean || figure.kind == FigureKind::kVariance ||
            figure.kind == FigureKind::kStddev);
  };
  for (std::vector<AskedFigure>& figures : ByColumnAndBounds(planner.Claim(wanted))) {
    const size_t quantity = planner.Add(HistogramOf(figures[0]));
    planner.Add(std::make_unique<MomentsWithoutBounds>(std::move(figures), quantity));
  }
  return absl::OkStatus();
}

}  // namespace optnoise::internal
