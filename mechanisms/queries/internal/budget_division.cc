// Divides a query's budget among its parts, and settles the form of noise where it can.
#include <algorithm>
#include <cmath>
#include <vector>

#include "optnoise/lib/privacy/parameters.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/queries/internal/query_plan.h"

namespace optnoise::internal {
namespace {

class BudgetDivider {
 public:
  explicit BudgetDivider(QueryPlan& plan)
      : plan_(plan),
        budget_{plan.spec.epsilon, plan.spec.delta, plan.spec.mu_squared},
        has_threshold_(plan.selects_groups() && plan.spec.groups_per_person) {}

  absl::Status Divide() {
    SetShares();
    OPTNOISE_RETURN_IF_ERROR(FillPurse());
    for (const bool gaussian : {false, true}) {
      if (plan_.purse.allows(gaussian)) OPTNOISE_RETURN_IF_ERROR(Prepare(gaussian));
    }
    if (has_threshold_) OPTNOISE_RETURN_IF_ERROR(SetThreshold());
    SetCost();
    return absl::OkStatus();
  }

 private:
  // Selection has its own share. The other parts divide the rest by their weights.
  void SetShares() {
    const size_t selecting = plan_.selects_groups() && !has_threshold_ ? 1 : 0;
    double of_statistics = 0;
    double of_weighing = 0;
    for (const StatisticPart& part : plan_.statistics) {
      of_statistics += part.statistic->weight();
      if (part.statistic->weighs_rows()) of_weighing += part.statistic->weight();
    }
    const double of_others = of_statistics + static_cast<double>(plan_.scaled.size() - selecting);
    selection_share_ = of_others == 0 ? 1 : plan_.spec.selection_share;
    const double rest = plan_.selects_groups() ? 1 - selection_share_ : 1;
    weight_ = of_others + (plan_.selects_groups() ? 1 : 0);
    for (size_t i = 0; i < plan_.scaled.size(); ++i) {
      plan_.scaled[i].share = i < selecting ? selection_share_ : rest / of_others;
    }
    plan_.statistics_weight = of_weighing;
    if (of_weighing > 0) plan_.statistics_share = rest * of_weighing / of_others;
    for (StatisticPart& part : plan_.statistics) {
      const double weight = part.statistic->weight();
      part.share = part.statistic->weighs_rows() ? weight / of_weighing : rest * weight / of_others;
    }
  }

  // Whatever could refuse an allowance does so here. At the release the form may follow from the
  // rows, so a refusal there would tell of them, and nothing would be charged for it.
  absl::Status Prepare(bool gaussian) {
    const bool chosen = plan_.row_limit == RowLimit::kChosen;
    const Purse purse = plan_.purse.Share(plan_.statistics_share);
    std::vector<double> amounts;
    if (plan_.selects_groups()) amounts.push_back(AmountOf(selection_share_, gaussian));
    for (const ScaledPart& part : plan_.scaled) amounts.push_back(AmountOf(part.share, gaussian));
    for (const StatisticPart& part : plan_.statistics) {
      // Choosing a limit leaves over a quarter.
      amounts.push_back(plan_.AllowanceOf(part, purse, gaussian).amount / (chosen ? 4 : 1));
    }
    if (*std::min_element(amounts.begin(), amounts.end()) < kLeastEpsilon / 2 ||
        (plan_.selects_groups() && selection_share_ < kLeastEpsilon)) {
      return Invalid("selection and each figure need an epsilon of at least ", kLeastEpsilon);
    }
    for (StatisticPart& part : plan_.statistics) {
      const Allowance allowance = plan_.AllowanceOf(part, purse, gaussian);
      if (plan_.row_limit == RowLimit::kWholeRows) {
        OPTNOISE_RETURN_IF_ERROR(part.statistic->Prepare(plan_.reach, allowance));
      }
      if (part.statistic->weighs_rows()) continue;
      OPTNOISE_RETURN_IF_ERROR(part.statistic->Forecast(plan_.reach, allowance).status());
    }
    return absl::OkStatus();
  }

  double AmountOf(double share, bool gaussian) const {
    return plan_.purse.Left(gaussian).Share(share).amount;
  }

  const Statistic* LoneStatistic() const {
    if (plan_.selects_groups() || !plan_.scaled.empty() || plan_.statistics.size() != 1) {
      return nullptr;
    }
    const Statistic& only = *plan_.statistics[0].statistic;
    return only.weighs_delta() ? &only : nullptr;
  }

  absl::Status FillPurse() {
    Budget for_noise = budget_;
    plan_.selection_delta = budget_.DeltaDown();
    if (!budget_.is_gaussian() && LoneStatistic() != nullptr) {
      plan_.lone_delta = budget_.DeltaDown();
      for_noise.delta = 0;
    } else if (!budget_.is_gaussian() && has_threshold_) {
      for_noise.delta *= Rational(16383, 16384);  // So that SetThreshold always finds some left.
    } else if (!budget_.is_gaussian() && plan_.selects_groups()) {
      for_noise.delta /= 2;
      plan_.selection_delta = for_noise.DeltaDown();
    }
    OPTNOISE_ASSIGN_OR_RETURN(plan_.purse, Purse::Of(for_noise));
    const bool chooses_limit = !plan_.scaled.empty() || plan_.row_limit == RowLimit::kChosen;
    const bool rows_decide = chooses_limit && !has_threshold_ && plan_.spec.groups_per_person != 1;
    if (plan_.purse.allows(false) && plan_.purse.allows(true) && !rows_decide) {
      plan_.purse = plan_.purse.Only(GaussianIsBetter());
    }
    return absl::OkStatus();
  }

  // With K parts and N groups a person, Laplace noise has the variance 2 (K N / epsilon)^2 and
  // Gaussian noise K N / mu^2. A list of groups alone is better where its threshold is lower.
  bool GaussianIsBetter() const {
    const double epsilon = plan_.purse.Left(false).amount;
    const double mu = plan_.purse.Left(true).amount;
    const auto groups = static_cast<double>(plan_.spec.groups_per_person.value_or(1));
    if (plan_.figures.empty()) {
      const double delta = budget_.DeltaDown();
      return std::sqrt(groups) / mu * GaussianTail(delta / groups) <
             groups / epsilon * std::log1p(groups * std::tanh(epsilon / groups / 2) / delta);
    }
    return 2 * weight_ * groups * mu * mu > epsilon * epsilon;
  }

  absl::Status SetThreshold() {
    const bool gaussian = plan_.purse.allows(true);
    const Allowance whole = plan_.purse.Left(gaussian);
    const Allowance allowance = whole.Share(selection_share_);
    const int64_t groups = plan_.spec.groups_per_person.value_or(1);
    if (gaussian && !budget_.is_gaussian()) {
      plan_.selection_delta = ThresholdDeltaWithin(budget_.EpsilonDown(), budget_.DeltaDown(),
                                                   whole.amount, selection_share_, groups);
    }
    OPTNOISE_ASSIGN_OR_RETURN(plan_.threshold,
                              GroupThreshold::Create(allowance, groups, plan_.selection_delta));
    return absl::OkStatus();
  }

  void SetCost() {
    const Statistic* lone = LoneStatistic();
    const bool may_be_gaussian = plan_.purse.allows(true);
    const bool noise_uses_delta =
        !budget_.is_gaussian() && (may_be_gaussian || (lone != nullptr && lone->uses_delta()));
    plan_.cost = budget_;
    if (!plan_.selects_groups() && !noise_uses_delta) plan_.cost.delta = 0;
    plan_.guarantee = plan_.cost.guarantee();
    if (lone != nullptr) {
      plan_.guarantee = lone->guarantee().value_or(plan_.guarantee);
    } else if (may_be_gaussian && !plan_.purse.allows(false) && !plan_.selects_groups()) {
      plan_.guarantee = Guarantee::Gaussian(plan_.purse.Left(true).amount);
    }
  }

  QueryPlan& plan_;
  const Budget budget_;
  const bool has_threshold_;
  double selection_share_ = 1;
  double weight_ = 1;  // Of all the parts.
};

}  // namespace

absl::Status DivideBudget(QueryPlan& plan) { return BudgetDivider(plan).Divide(); }

}  // namespace optnoise::internal
