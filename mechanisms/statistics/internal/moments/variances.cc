// Variances and standard deviations within given bounds. One measurement also gives the mean of
// that column and, if nobody is scaled, its sum and the count.
#include <algorithm>
#include <array>
#include <cmath>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/statistics/internal/all_statistics.h"
#include "optnoise/mechanisms/statistics/internal/moments/moment_figures.h"
#include "optnoise/mechanisms/statistics/internal/ranks/value_grid.h"

namespace optnoise::internal {
namespace {

// The three control points, and then the rows with a missing value if they are counted.
constexpr size_t kMissingPart = 3;

Quantity BezierPart(const AskedFigure& figure, size_t part) {
  const auto of_values = [spline = Spline({figure.of.low, figure.of.high}, 2), part](
                             absl::Span<const double> values, absl::Span<double> shares) {
    for (size_t i = 0; i < values.size(); ++i) {
      if (part == kMissingPart) {
        shares[i] = std::isnan(values[i]) ? Spline::kWholeRow : 0;
      } else {
        shares[i] = std::isnan(values[i]) ? 0 : spline.Split(values[i]).shares[part];
      }
    }
  };
  return {.key = Concat("part ", part, " of ", figure.input, " in ", figure.of.low, ':',
                        figure.of.high),
          .input = figure.input,
          .of_values = of_values};
}

// A row's parts are not negative and add up to at most one row, so a person's L1 norm in a group,
// and with it the L2 norm, is at most their weight there.
class Variances final : public Statistic {
 public:
  Variances(std::vector<AskedFigure> figures, std::vector<size_t> parts, bool clip_counts)
      : figures_(std::move(figures)),
        parts_(std::move(parts)),
        clip_counts_(clip_counts),
        half_width_((figures_[0].of.high - figures_[0].of.low) / 2),
        middle_(figures_[0].of.low + half_width_) {}

  double weight() const override { return std::sqrt(static_cast<double>(figures_.size())); }
  std::string mechanism(bool gaussian) const override { return gaussian ? "gaussian" : "laplace"; }

  absl::StatusOr<std::vector<FigureForecast>> Forecast(const RowReach& reach,
                                                       Allowance allowance) const override {
    const IndependentNoise noise(allowance, reach.l1, reach.l2);
    std::vector<FigureForecast> forecasts;
    for (const AskedFigure& figure : figures_) {
      const double deviation = noise.StandardDeviation() * NoiseFactor(figure.kind);
      std::string unit = "divided by the group's rows, for evenly spread values";
      if (figure.kind == FigureKind::kCount || figure.kind == FigureKind::kSum) unit.clear();
      forecasts.push_back(
          {figure.name, noise.name(), deviation, deviation * noise.BarInDeviations(), unit});
    }
    return forecasts;
  }

  absl::Status Release(const GroupTotals& totals, Allowance allowance,
                       ReleasedTable& table) const override {
    const DefaultFloatingPoint environment;
    const double row = Spline::kWholeRow * static_cast<double>(totals.row_weight);
    const IndependentNoise noise(allowance, totals.reach.l1 * row, totals.reach.l2 * row);
    std::vector<std::vector<double>> noisy;
    for (const size_t part : parts_) {
      OPTNOISE_ASSIGN_OR_RETURN(noisy.emplace_back(), noise.AddTo(totals.Sums(part)));
    }
    const std::vector<ControlPoint> points = Spline({-1, 1}, 2).ControlPoints(0, 1);
    const double deviation = noise.StandardDeviation() / row;
    for (size_t group = 0; group < totals.groups; ++group) {
      std::array<double, 4> rows{};
      std::array<double, 3> estimated{};
      for (size_t j = 0; j < parts_.size(); ++j) rows[j] = noisy[j][group] / row;
      for (size_t j = 0; j < estimated.size(); ++j) estimated[j] = std::max(rows[j], 0.0);
      const MomentFigures moments({points, absl::MakeSpan(rows).first(3), estimated,
                                   deviation * noise.BarInDeviations(), totals.scaled_away},
                                  middle_, half_width_);
      for (const AskedFigure& asked : figures_) {
        const bool is_total = asked.kind == FigureKind::kCount || asked.kind == FigureKind::kSum;
        table[group].figures[asked.place] =
            is_total ? Total(asked.kind, rows, deviation, noise.BarInDeviations())
                     : moments.Of(asked.kind);
      }
    }
    return absl::OkStatus();
  }

 private:
  // A figure's noise, in that of one part.
  double NoiseFactor(FigureKind kind) const {
    if (kind == FigureKind::kCount) return 2;
    if (kind == FigureKind::kSum) {
      return std::hypot(middle_ - half_width_, middle_, middle_ + half_width_);
    }
    if (kind == FigureKind::kVariance) return std::sqrt(8.0 / 3) * half_width_ * half_width_;
    return std::sqrt(2.0) * half_width_;  // For the mean, and as it happens for the deviation.
  }

  Figure Total(FigureKind kind, const std::array<double, 4>& rows, double deviation,
               double bar_in_deviations) const {
    const double error = deviation * NoiseFactor(kind);
    const double bar = error * bar_in_deviations;
    const double values = rows[0] + rows[1] + rows[2];
    if (kind == FigureKind::kSum) {
      const double sum = middle_ * values + half_width_ * (rows[2] - rows[0]);
      return {sum, sum - bar, sum + bar, error * error};
    }
    const double count = values + rows[kMissingPart];
    const auto whole = [&](double number) {
      return clip_counts_ ? std::max(0.0, number) : number + 0.0;
    };
    return {whole(std::round(count)), whole(std::floor(count - bar)), whole(std::ceil(count + bar)),
            error * error + 1.0 / 12};
  }

  std::vector<AskedFigure> figures_;
  std::vector<size_t> parts_;
  bool clip_counts_;
  double half_width_;
  double middle_;
};

}  // namespace

absl::Status PlanVariances(StatisticPlanner& planner) {
  const auto is_bounded_spread = [](const AskedFigure& figure) {
    return (figure.kind == FigureKind::kVariance || figure.kind == FigureKind::kStddev) &&
           figure.of.has_bounds();
  };
  for (std::vector<AskedFigure>& figures : ByColumnAndBounds(planner.Claim(is_bounded_spread))) {
    const AskedFigure spread = figures[0];
    const double width = spread.of.high - spread.of.low;
    if (std::isinf(width * width)) {
      return Invalid("the bounds of '", spread.name, "' are too far apart to be squared");
    }
    const bool sum_has_limit = TotalLimitOf(planner.spec(), spread.of.column).has_value();
    bool counts = false;
    for (const AskedFigure& shared : planner.Claim([&](const AskedFigure& figure) {
           if (figure.kind == FigureKind::kMean) return figure.of == spread.of;
           if (!planner.has_whole_rows()) return false;
           return figure.kind == FigureKind::kCount ||
                  (figure.kind == FigureKind::kSum && figure.of == spread.of && !sum_has_limit);
         })) {
      figures.push_back(shared);
      counts = counts || shared.kind == FigureKind::kCount;
    }
    std::vector<size_t> parts;
    for (size_t part = 0; part < kMissingPart + (counts ? 1 : 0); ++part) {
      parts.push_back(planner.Add(BezierPart(spread, part)));
    }
    planner.Add(std::make_unique<Variances>(std::move(figures), std::move(parts),
                                            planner.spec().clip_counts));
  }
  return absl::OkStatus();
}

}  // namespace optnoise::internal
