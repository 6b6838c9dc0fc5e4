// People, counts and sums where each person is scaled by the size of their own totals: to a limit
// that the user gave, or else to one that is chosen privately (see
// scaling/internal/scaled_total.h).
#include <algorithm>
#include <cmath>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/mechanisms/additive/mechanism.h"
#include "optnoise/mechanisms/scaling/internal/size_class.h"
#include "optnoise/mechanisms/statistics/internal/all_statistics.h"

namespace optnoise::internal {
namespace {

// Each person's amounts are within the limit in the L1 norm, and so in the L2 norm too.
class TotalWithinLimit final : public Statistic {
 public:
  TotalWithinLimit(AskedFigure figure, size_t quantity, double limit, bool in_one_group)
      : figure_(std::move(figure)),
        quantity_(quantity),
        unit_(UnitOfSize(limit)),
        sensitivity_(in_one_group ? Sensitivity::OneValue(limit / unit_)
                                  : Sensitivity::L1(limit / unit_)) {}

  bool weighs_rows() const override { return false; }
  std::string mechanism(bool gaussian) const override {
    if (gaussian) return "gaussian";
    return sensitivity_.count() == 1 ? "staircase" : "laplace";
  }

  absl::StatusOr<std::vector<FigureForecast>> Forecast(const RowReach& /*reach*/,
                                                       Allowance allowance) const override {
    OPTNOISE_ASSIGN_OR_RETURN(const Mechanism<double> noise, NoiseFor(allowance));
    return std::vector<FigureForecast>{{figure_.name, mechanism(allowance.gaussian),
                                        std::sqrt(noise.error().Variance()) * unit_,
                                        noise.error().ErrorBar() * unit_}};
  }

  absl::Status Release(const GroupTotals& totals, Allowance allowance,
                       ReleasedTable& table) const override {
    OPTNOISE_ASSIGN_OR_RETURN(const Mechanism<double> noise, NoiseFor(allowance));
    const std::vector<absl::int128> sums = totals.Sums(quantity_);
    std::vector<ExactValue> exact(sums.size());
    std::transform(sums.begin(), sums.end(), exact.begin(), ExactValue::FromWhole);
    std::vector<double> noisy(exact.size());
    OPTNOISE_RETURN_IF_ERROR(noise.AddNoise(exact, absl::MakeSpan(noisy)));
    const double bar = noise.error().ErrorBar() * unit_;
    const double variance = noise.error().Variance() * unit_ * unit_;
    for (size_t group = 0; group < totals.groups; ++group) {
      const double value = noisy[group] * unit_;
      table[group].figures[figure_.place] = {value, value - bar, value + bar, variance};
    }
    return absl::OkStatus();
  }

 private:
  absl::StatusOr<Mechanism<double>> NoiseFor(Allowance allowance) const {
    return MakeMechanism(mechanism(allowance.gaussian), allowance.Share(1).For(sensitivity_));
  }

  AskedFigure figure_;
  size_t quantity_;
  double unit_;
  Sensitivity sensitivity_;  // In units.
};

Quantity SumByOwnSize(const AskedFigure& figure, const QuerySpec& spec) {
  // Without bounds, an infinity makes its person as large as anyone can be.
  const bool bounded = figure.of.has_bounds();
  const double low = bounded ? figure.of.low : -Sensitivity::kMostBound;
  const double high = bounded ? figure.of.high : Sensitivity::kMostBound;
  Quantity sum = SumOf(figure, "sum", [=](double value) { return std::clamp(value, low, high); });
  sum.limit = TotalLimitOf(spec, figure.of.column);
  if (bounded && spec.rows_per_person) {
    const double by_rows =
        MultiplyUp(std::max(-low, high), static_cast<double>(*spec.rows_per_person));
    sum.limit = std::min(sum.limit.value_or(kInfinity), by_rows);
  }
  return sum;
}

}  // namespace

absl::Status PlanScaledTotals(StatisticPlanner& planner) {
  const QuerySpec& spec = planner.spec();
  const auto is_total = [](const AskedFigure& figure) {
    return figure.kind == FigureKind::kPeople || figure.kind == FigureKind::kCount ||
           figure.kind == FigureKind::kSum;
  };
  for (const AskedFigure& figure : planner.Claim(is_total)) {
    Quantity total = figure.kind == FigureKind::kSum      ? SumByOwnSize(figure, spec)
                     : figure.kind == FigureKind::kPeople ? PeopleByOwnSize()
                                                          : RowsByOwnSize();
    total.scaling = Quantity::Scaling::kByOwnSize;
    if (figure.kind == FigureKind::kCount) total.limit = spec.rows_per_person;
    const std::optional<double> limit = total.limit;
    const size_t quantity = planner.Add(std::move(total));
    if (figure.kind == FigureKind::kSum) {
      Quantity present = RowsWithValue(figure);
      present.scaling = Quantity::Scaling::kNone;
      planner.Expose(figure,
                     {planner.Add(std::move(present)), quantity, limit ? UnitOfSize(*limit) : 1});
    }
    if (limit) {
      planner.Add(std::make_unique<TotalWithinLimit>(figure, quantity, *limit,
                                                     spec.groups_per_person == 1));
    } else {
      planner.AddScaled(figure, quantity);
    }
  }
  return absl::OkStatus();
}

}  // namespace optnoise::internal
