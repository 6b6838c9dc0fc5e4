// The number of people in each public group, where a person is in at most so many.
#include <cmath>

#include "optnoise/mechanisms/additive/mechanism.h"
#include "optnoise/mechanisms/statistics/internal/all_statistics.h"

namespace optnoise::internal {
namespace {

class PeopleStatistic final : public Statistic {
 public:
  PeopleStatistic(AskedFigure figure, int64_t groups_per_person)
      : figure_(std::move(figure)), groups_per_person_(groups_per_person) {}

  bool weighs_rows() const override { return false; }
  std::string mechanism(bool gaussian) const override { return gaussian ? "gaussian" : "laplace"; }

  absl::StatusOr<std::vector<FigureForecast>> Forecast(const RowReach& /*reach*/,
                                                       Allowance allowance) const override {
    OPTNOISE_ASSIGN_OR_RETURN(const Mechanism<int64_t> noise, NoiseFor(allowance));
    return std::vector<FigureForecast>{{figure_.name, noise.plan().mechanism,
                                        std::sqrt(noise.error().Variance()),
                                        noise.error().ErrorBar()}};
  }

  absl::Status Release(const GroupTotals& totals, Allowance allowance,
                       ReleasedTable& table) const override {
    OPTNOISE_ASSIGN_OR_RETURN(const Mechanism<int64_t> noise, NoiseFor(allowance));
    std::vector<int64_t> people;
    for (const absl::int128 sum : totals.Sums(kPeopleQuantity)) {
      people.push_back(static_cast<int64_t>(sum));
    }
    OPTNOISE_RETURN_IF_ERROR(noise.AddNoise(absl::MakeSpan(people)));
    const double bar = noise.error().ErrorBar();
    const double variance = noise.error().Variance();
    for (size_t group = 0; group < totals.groups; ++group) {
      const auto value = static_cast<double>(people[group]);
      table[group].figures[figure_.place] = {value, value - bar, value + bar, variance};
    }
    return absl::OkStatus();
  }

 private:
  absl::StatusOr<Mechanism<int64_t>> NoiseFor(Allowance allowance) const {
    return MakeMechanism<int64_t>(
        mechanism(allowance.gaussian),
        allowance.Share(1).For(Sensitivity::Values(groups_per_person_, 1)));
  }

  AskedFigure figure_;
  int64_t groups_per_person_;
};

}  // namespace

absl::Status PlanPeople(StatisticPlanner& planner) {
  const std::optional<int64_t> groups = planner.spec().groups_per_person;
  if (!groups) return absl::OkStatus();
  const auto is_people = [](const AskedFigure& figure) {
    return figure.kind == FigureKind::kPeople;
  };
  for (AskedFigure& figure : planner.Claim(is_people)) {
    planner.Add(std::make_unique<PeopleStatistic>(std::move(figure), *groups));
  }
  return absl::OkStatus();
}

}  // namespace optnoise::internal
