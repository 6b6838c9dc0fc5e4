// The mean of a column with no bounds, where nothing limits a person's rows.
//
// Three steps share the allowance, each sized by earlier outputs. The first finds the median of
// people's own means and how far people lie from it. The second chooses a limit on a person's size.
// Both see only PeopleByProfile, which a person moves as they would a count. The third measures
// CentredTotals. All that follows is post-processing.
#include <absl/strings/str_format.h>

#include <algorithm>
#include <cmath>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/scaling/internal/scaled_total.h"
#include "optnoise/mechanisms/statistics/internal/all_statistics.h"
#include "optnoise/mechanisms/statistics/internal/centred/centred_estimates.h"
#include "optnoise/mechanisms/statistics/internal/centred/centred_totals.h"
#include "optnoise/mechanisms/statistics/internal/ranks/location.h"

namespace optnoise::internal {
namespace {

// A row weighs as much as a distance of this many scales, which is about how far groups lie apart.
constexpr double kScalesInUnit = 0.8;
constexpr double kLeastUnit = 0x1p-300;  // With this, no size overflows.

class CentredMean final : public Statistic {
 public:
  CentredMean(AskedFigure figure, size_t quantity)
      : figure_(std::move(figure)), quantity_(quantity) {}

  bool weighs_rows() const override { return false; }
  std::string mechanism(bool gaussian) const override { return gaussian ? "gaussian" : "laplace"; }

  absl::StatusOr<std::vector<FigureForecast>> Forecast(const RowReach& /*reach*/,
                                                       Allowance allowance) const override {
    const IndependentNoise noise(AfterLimitChoice(PurseOf(allowance)).Left(allowance.gaussian), 1,
                                 1);
    return std::vector<FigureForecast>{
        {figure_.name, noise.name(), noise.StandardDeviation(),
         noise.StandardDeviation() * noise.BarInDeviations(),
         "times the limit that is chosen for a person, over the group's rows, roughly"}};
  }

  absl::Status Release(const GroupTotals& totals, Allowance allowance,
                       ReleasedTable& table) const override {
    const DefaultFloatingPoint environment;
    if (totals.groups == 0) return absl::OkStatus();
    BitSource& bits = SecureBits();
    OPTNOISE_RETURN_IF_ERROR(bits.Prepare());
    const People people = PeopleByProfile(totals, quantity_);
    Locator locator(HistogramBy(people, [](const PersonProfile& p) { return p.level(); }), 1,
                    allowance, bits);
    OPTNOISE_ASSIGN_OR_RETURN(
        const std::optional<Location> location, locator.LocateBy([&](double centre) {
          const double least = std::max(PersonProfile::Resolution(centre), kLeastUnit);
          return HistogramBy(people, [centre, least](const PersonProfile& profile) {
            const double distance = profile.DistanceFrom(centre);
            return distance > least ? distance : NAN;
          });
        }));
    if (!location) return LeaveBlank(table);
    const double centre =
        std::clamp(location->centre, -Sensitivity::kMostBound, Sensitivity::kMostBound);
    const double unit =
        std::clamp(kScalesInUnit * location->scale, kLeastUnit, Sensitivity::kMostBound);

    Tally sizes;
    for (const auto& [profile, count] : people) {
      sizes.AddPeople(profile.SizeClass(centre, unit), count);
    }
    Purse purse = PurseOf(locator.Rest());
    OPTNOISE_ASSIGN_OR_RETURN(
        const PersonLimit limit,
        ChooseLimit(sizes, {.whole = true, .cells = static_cast<double>(totals.groups)}, purse));
    if (limit.too_few_people) return LeaveBlank(table);

    const CentredTotals exact(totals, quantity_, centre, unit, limit);
    const IndependentNoise noise(purse.Left(limit.gaussian), kWholeNorm, kWholeNorm);
    OPTNOISE_ASSIGN_OR_RETURN(std::vector<double> kept, noise.AddTo(exact.kept));
    OPTNOISE_ASSIGN_OR_RETURN(const std::vector<double> removed, noise.AddTo(exact.removed));
    const CentredEstimates estimates(std::move(kept), removed, noise, limit);
    const bool one_value = location->scale_is_guessed && !estimates.ShowsDistances();
    for (size_t group = 0; group < totals.groups; ++group) {
      Figure mean = estimates.Of(group);
      if (one_value) mean = {0, std::min(mean.low, 0.0), std::max(mean.high, 0.0)};
      table[group].figures[figure_.place] = {
          centre + unit * mean.value, limit.giants_remain ? -HUGE_VAL : centre + unit * mean.low,
          limit.giants_remain ? HUGE_VAL : centre + unit * mean.high};
    }
    Report(centre, unit, limit, estimates.scaled_away(), table);
    return absl::OkStatus();
  }

 private:
  using People = absl::flat_hash_map<PersonProfile, int64_t>;

  static Purse PurseOf(Allowance allowance) {
    return Purse(allowance.amount, allowance.amount).Only(allowance.gaussian);
  }

  // People whose value is NaN are left out.
  template <class Value>
  static Histogram HistogramBy(const People& people, const Value& value_of) {
    Histogram histogram;
    histogram.reserve(people.size());
    for (const auto& [profile, count] : people) {
      const double value = value_of(profile);
      if (count > 0 && !std::isnan(value)) histogram.push_back({BucketOf(value), count});
    }
    return Merged(std::move(histogram));
  }

  // The bounds are those within which a person of one row counts in full.
  void Report(double centre, double unit, const PersonLimit& limit, double scaled_away,
              ReleasedTable& table) const {
    const double radius =
        unit * (limit.gaussian ? std::sqrt(limit.limit * limit.limit - 1) : limit.limit - 1);
    table.bounds.push_back({figure_.of.column, centre - radius, centre + radius});
    table.limits.push_back({figure_.name, limit.gaussian ? 2 : 1, limit.limit * unit,
                            limit.giants_remain ? NAN : scaled_away});
    table.notes.push_back(Concat(
        "The bounds of '", figure_.of.column, "' were chosen privately: ",
        absl::StrFormat("a person counts in full while their distances from %.7g, and %.4g for "
                        "each row, come to at most %.4g.",
                        centre, unit, limit.limit * unit),
        limit.giants_remain ? " Some people are far above that, so intervals are open." : ""));
  }

  absl::Status LeaveBlank(ReleasedTable& table) const {
    for (ReleasedRow& row : table) row.figures[figure_.place] = {NAN, -HUGE_VAL, HUGE_VAL};
    table.notes.push_back(TooFewForBounds(figure_.of.column));
    return absl::OkStatus();
  }

  AskedFigure figure_;
  size_t quantity_;
};

}  // namespace

absl::Status PlanCentredMeans(StatisticPlanner& planner) {
  if (planner.has_whole_rows() || planner.spec().rows_per_person) return absl::OkStatus();
  const auto wanted = [](const AskedFigure& figure) {
    return figure.kind == FigureKind::kMean && !figure.of.has_bounds();
  };
  for (AskedFigure& figure : planner.Claim(wanted)) {
    Quantity present = RowsWithValue(figure);
    present.scaling = Quantity::Scaling::kNone;
    Quantity profiles = SumOf(figure, "profiles", [](double value) {
      return std::clamp(value, -Sensitivity::kMostBound, Sensitivity::kMostBound);
    });
    profiles.scaling = Quantity::Scaling::kByOwnSize;
    profiles.profile_rows = planner.Add(std::move(present));
    const size_t quantity = planner.Add(std::move(profiles));
    planner.Add(std::make_unique<CentredMean>(std::move(figure), quantity));
  }
  return absl::OkStatus();
}

}  // namespace optnoise::internal
