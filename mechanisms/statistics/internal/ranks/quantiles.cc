// Medians and other quantiles. Those of one column and bounds are drawn together.
#include <absl/strings/str_format.h>

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <numbers>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/statistics/internal/all_statistics.h"
#include "optnoise/mechanisms/statistics/internal/ranks/location.h"
#include "optnoise/mechanisms/statistics/internal/ranks/quantile_intervals.h"

namespace optnoise::internal {
namespace {

constexpr double kShareForQuantileIntervals = 0.3;
// One group's central quantiles need no help from the table, so they skip it unless it is cheap.
constexpr double kWorthOfLocatingOneGroup = 0.1;
// The prior has nearly all its mass within so many scales of the centre.
constexpr double kScalesReported = 16;

int64_t WholeRank(const AskedFigure& figure) {
  return std::clamp<int64_t>(std::llround(figure.rank * Rank::kWholeRank), 1, Rank::kWholeRank - 1);
}

class Quantiles final : public Statistic {
 public:
  Quantiles(std::vector<AskedFigure> figures, size_t quantity, bool intervals)
      : figures_(std::move(figures)), quantity_(quantity), intervals_(intervals) {
    for (const AskedFigure& figure : figures_) ranks_.push_back(WholeRank(figure));
    std::ranges::sort(ranks_);
    ranks_.erase(std::unique(ranks_.begin(), ranks_.end()), ranks_.end());
  }

  double weight() const override { return std::sqrt(static_cast<double>(ranks_.size())); }
  std::string mechanism(bool /*gaussian*/) const override { return "exponential"; }

  // On smooth data a draw errs in rank about as Laplace noise does, and the levels' errors add up.
  absl::StatusOr<std::vector<FigureForecast>> Forecast(const RowReach& reach,
                                                       Allowance allowance) const override {
    const auto levels = static_cast<double>(std::bit_width(ranks_.size()));
    const double range = ForEstimates(allowance).Share(1 / levels).Range();
    std::vector<FigureForecast> forecasts;
    for (const AskedFigure& figure : figures_) {
      const double step = ranks_.size() == 1 ? std::max(figure.rank, 1 - figure.rank) : 0.6;
      const double scale = 2 * step * (allowance.gaussian ? reach.l2 : reach.l1) / range;
      forecasts.push_back({figure.name, "exponential", std::numbers::sqrt2 * scale,
                           std::log(20.0) * scale, "rows of rank, roughly"});
    }
    return forecasts;
  }

  absl::Status Release(const GroupTotals& totals, Allowance allowance,
                       ReleasedTable& table) const override {
    const DefaultFloatingPoint environment;
    BitSource& bits = SecureBits();
    OPTNOISE_RETURN_IF_ERROR(bits.Prepare());
    const std::vector<Histogram> groups = totals.Histograms(quantity_);
    QuantileSetting setting = {.reach = (allowance.gaussian ? totals.reach.l2 : totals.reach.l1) *
                                        static_cast<double>(totals.row_weight),
                               .row_weight = totals.row_weight,
                               .scaled_away = totals.scaled_away};
    if (of().has_bounds()) {
      setting.prior = ValuePrior::Between(of().low, of().high);
      setting.low = BucketOf(of().low);
      setting.high = BucketOf(of().high);
      setting.scale = std::max(of().high / 2 - of().low / 2, DBL_MIN);
    } else {
      Locator locator(groups, totals, allowance, bits);
      OPTNOISE_RETURN_IF_ERROR(CentrePrior(locator, groups.size(), setting, table));
      allowance = locator.Rest();
    }
    bool blank = false;
    for (size_t group = 0; group < groups.size(); ++group) {
      OPTNOISE_ASSIGN_OR_RETURN(const std::vector<Figure> drawn,
                                DrawGroup(groups[group], setting, allowance, bits));
      for (const AskedFigure& figure : figures_) {
        const Figure& result = drawn[std::ranges::find(ranks_, WholeRank(figure)) - ranks_.begin()];
        table[group].figures[figure.place] = result;
        blank = blank || std::isnan(result.value);
      }
    }
    if (blank) {
      table.notes.push_back(Concat("A blank quantile of '", of().column,
                                   "' has too few finite values to be found without bounds."));
    }
    return absl::OkStatus();
  }

 private:
  const BoundedColumn& of() const { return figures_[0].of; }
  Allowance ForEstimates(Allowance allowance) const {
    return intervals_ ? allowance.Share(1 - kShareForQuantileIntervals) : allowance;
  }

  absl::Status CentrePrior(Locator& locator, size_t groups, QuantileSetting& setting,
                           ReleasedTable& table) const {
    const bool central =
        ranks_.front() >= Rank::kWholeRank / 4 && ranks_.back() <= Rank::kWholeRank / 4 * 3;
    OPTNOISE_ASSIGN_OR_RETURN(
        const std::optional<Location> location,
        locator.Locate(groups == 1 && central ? kWorthOfLocatingOneGroup : 1));
    setting.prior = location ? ValuePrior::Around(
                                   location->centre, location->scale,
                                   central ? ValuePrior::Ranks::kCentral : ValuePrior::Ranks::kAny)
                             : ValuePrior::Anywhere(ValuePrior::Caution::kLow);
    if (location) setting.scale = location->scale;
    if (std::ranges::find(table.bounds, of().column, &ChosenBounds::column) == table.bounds.end()) {
      const double centre = location ? location->centre : 0;
      const double radius = location ? kScalesReported * location->scale : HUGE_VAL;
      table.bounds.push_back({of().column, centre - radius, centre + radius});
      table.notes.push_back(
          Concat("Quantiles of '", of().column, "' were sought first from ",
                 absl::StrFormat("%.7g to %.7g", centre - radius, centre + radius),
                 ", and are not held to those bounds."));
    }
    return absl::OkStatus();
  }

  double ValueOf(int64_t bucket) const {
    if (!of().has_bounds()) return ShortValue(bucket);
    if (bucket == BucketOf(of().low)) return of().low;
    return bucket == BucketOf(of().high) ? of().high : ShortValue(bucket);
  }

  absl::StatusOr<std::vector<Figure>> DrawGroup(const Histogram& histogram,
                                                const QuantileSetting& setting, Allowance allowance,
                                                BitSource& bits) const {
    const RankedWeights weights(histogram);
    OPTNOISE_ASSIGN_OR_RETURN(
        const std::vector<int64_t> buckets,
        DrawQuantiles(weights, ranks_, setting, ForEstimates(allowance), bits));
    std::vector<Figure> drawn;
    for (const int64_t bucket : buckets) {
      const double value = ValueOf(bucket);
      drawn.push_back({std::isinf(value) ? std::nan("") : value, -HUGE_VAL, HUGE_VAL});
    }
    if (!intervals_) return drawn;
    OPTNOISE_ASSIGN_OR_RETURN(
        const std::vector<BucketRange> intervals,
        DrawQuantileIntervals(weights, ranks_, buckets, setting,
                              allowance.Share(kShareForQuantileIntervals), bits));
    for (size_t i = 0; i < drawn.size(); ++i) {
      drawn[i].low = ValueOf(intervals[i].low);
      drawn[i].high = ValueOf(intervals[i].high);
    }
    return drawn;
  }

  std::vector<AskedFigure> figures_;
  std::vector<int64_t> ranks_;  // Rising, each once.
  size_t quantity_;
  bool intervals_;
};

}  // namespace

absl::Status PlanQuantiles(StatisticPlanner& planner) {
  const auto is_quantile = [](const AskedFigure& figure) {
    return figure.kind == FigureKind::kQuantile;
  };
  for (std::vector<AskedFigure>& figures : ByColumnAndBounds(planner.Claim(is_quantile))) {
    const size_t quantity = planner.Add(HistogramOf(figures[0]));
    planner.Add(
        std::make_unique<Quantiles>(std::move(figures), quantity, planner.spec().intervals));
  }
  return absl::OkStatus();
}

}  // namespace optnoise::internal
