#include "optnoise/mechanisms/queries/query.h"

#include <array>

#include "optnoise/lib/random/bit_source.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/queries/internal/release.h"

namespace optnoise {

absl::StatusOr<Query> Query::Create(QuerySpec spec) {
  OPTNOISE_ASSIGN_OR_RETURN(auto plan, internal::QueryPlan::Create(std::move(spec)));
  return Query(std::move(plan));
}

const std::vector<std::string>& Query::columns() const {
  return plan_->schema->rules().value_columns;
}

std::vector<std::string> Query::group_columns() const {
  std::vector<std::string> names;
  for (const GroupColumn& group : plan_->schema->rules().group_by) names.push_back(group.column);
  return names;
}

std::vector<std::string> Query::figure_names() const {
  std::vector<std::string> names;
  for (const internal::AskedFigure& figure : plan_->figures) names.push_back(figure.name);
  return names;
}

Budget Query::cost() const { return plan_->cost; }
Guarantee Query::guarantee() const { return plan_->guarantee; }
std::string Query::mechanism() const { return MechanismOf(*plan_); }
absl::StatusOr<QueryForecast> Query::Forecast() const { return ForecastOf(*plan_); }

absl::StatusOr<std::string> Query::PersonKey(std::string_view person) const {
  return plan_->schema->PersonKey(person);
}

std::optional<std::string> Query::GroupKey(std::string_view group) const {
  return plan_->schema->GroupKey(group);
}

absl::StatusOr<PartialResult> Query::Read(TableSource& source) const {
  OPTNOISE_ASSIGN_OR_RETURN(Accumulator accumulator, NewAccumulator());
  OPTNOISE_RETURN_IF_ERROR(accumulator.Read(source));
  return accumulator.Finish();
}

absl::StatusOr<Accumulator> Query::NewAccumulator() const {
  uint64_t seed = 0;
  OPTNOISE_RETURN_IF_ERROR(SecureBits().Fill({&seed, 1}));
  return InsecureNewAccumulator(seed);
}

absl::StatusOr<Accumulator> Query::InsecureNewAccumulator(uint64_t seed) const {
  std::array<uint64_t, 2> source{};
  OPTNOISE_RETURN_IF_ERROR(SecureBits().Fill(absl::MakeSpan(source)));
  return Accumulator(plan_, seed, absl::MakeUint128(source[0], source[1]));
}

absl::StatusOr<PartialResult> Query::ReadPartial(std::string_view bytes) const {
  OPTNOISE_ASSIGN_OR_RETURN(internal::TableTotals totals, DecodeTotals(plan_, bytes));
  return PartialResult(std::move(totals));
}

absl::StatusOr<std::shared_ptr<const internal::QueryPlan>> Query::PlanFor(
    const PartialResult& totals) const {
  OPTNOISE_RETURN_IF_ERROR(totals.CheckUnused());
  const std::string& fingerprint = totals.totals_->plan->fingerprint;
  if (fingerprint == plan_->fingerprint) return plan_;
  auto earlier = PlanWithLimitsOfOne(plan_);
  if (!earlier.ok() || fingerprint != (*earlier)->fingerprint) {
    return Invalid("the partial result belongs to a query with other parameters");
  }
  // The quantities do not depend on the budget, so it can be the one that this query states.
  QuerySpec spec = (*earlier)->spec;
  spec.delta = plan_->cost.delta;
  if (!plan_->purse.allows(false) && !plan_->selects_groups() && spec.mu_squared == 0) {
    const Rational mu = ToRational(plan_->purse.Left(true).amount);
    spec.epsilon = spec.delta = 0;
    spec.mu_squared = mu * mu;
  }
  return internal::QueryPlan::Create(std::move(spec));
}

absl::StatusOr<ReleasedTable> Query::Release(PartialResult totals) const {
  OPTNOISE_ASSIGN_OR_RETURN(totals.totals_->plan, PlanFor(totals));
  OPTNOISE_ASSIGN_OR_RETURN(ReleasedTable table, ReleaseTotals(*totals.totals_));
  if (totals.totals_->plan != plan_) {
    table.notes.emplace_back("These totals were made with a limit of 1 where this query has none.");
  }
  return table;
}

// The charge comes last, so that no failure wastes it. Until then the table is only in memory.
absl::StatusOr<ReleasedTable> Query::Release(PartialResult totals, const Ledger& ledger,
                                             std::string_view label) const {
  OPTNOISE_ASSIGN_OR_RETURN(ReleasedTable table, Release(std::move(totals)));
  OPTNOISE_RETURN_IF_ERROR(ledger.Charge(cost(), label, mechanism(), guarantee()));
  return table;
}

}  // namespace optnoise
