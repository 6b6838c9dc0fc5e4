#include "optnoise/mechanisms/queries/query.h"

#include <array>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/queries/internal/release.h"

namespace optnoise {

using internal::DefaultFloatingPoint;

struct Query::State {
  std::shared_ptr<const QueryShape> shape;
  Design design;
  Estimator estimator;
};

absl::StatusOr<Query> Query::Create(QuerySpec spec) {
  const DefaultFloatingPoint environment;
  OPTNOISE_ASSIGN_OR_RETURN(auto shape, QueryShape::Create(std::move(spec)));
  OPTNOISE_ASSIGN_OR_RETURN(Design design, Design::For(*shape));
  OPTNOISE_ASSIGN_OR_RETURN(Estimator estimator, Estimator::For(shape, design));
  return Query(std::make_shared<const State>(
      State{std::move(shape), std::move(design), std::move(estimator)}));
}

const std::vector<std::string>& Query::columns() const { return state_->shape->inputs; }

std::vector<std::string> Query::figure_names() const {
  const QuerySpec& spec = state_->shape->spec;
  std::vector<std::string> names;
  if (spec.count) names.emplace_back("count");
  for (const BoundedColumn& sum : spec.sums) names.push_back("sum_" + sum.column);
  for (const BoundedColumn& mean : spec.means) names.push_back("mean_" + mean.column);
  return names;
}

Budget Query::cost() const { return {state_->shape->spec.epsilon, state_->shape->spec.delta}; }

std::string Query::mechanism() const {
  const Design& design = state_->design;
  if (!design.noise) return "group selection";
  return Concat(design.noise->name(), design.selector ? " with group selection" : "");
}

const std::optional<GroupSelector>& Query::selector() const { return state_->design.selector; }

absl::StatusOr<std::string> Query::PersonKey(std::string_view person) const {
  return state_->shape->PersonKey(person);
}

std::optional<std::string> Query::GroupKey(std::string_view group) const {
  std::string scratch;
  return std::optional<std::string>(state_->shape->GroupKey(group, scratch));
}

absl::StatusOr<Accumulator> Query::NewAccumulator() const {
  uint64_t seed = 0;
  OPTNOISE_RETURN_IF_ERROR(SecureBits().Fill({&seed, 1}));
  return InsecureNewAccumulator(seed);
}

absl::StatusOr<Accumulator> Query::InsecureNewAccumulator(uint64_t seed) const {
  std::array<uint64_t, 2> source{};
  OPTNOISE_RETURN_IF_ERROR(SecureBits().Fill(absl::MakeSpan(source)));
  return Accumulator(state_->shape, seed, absl::MakeUint128(source[0], source[1]));
}

absl::StatusOr<PartialResult> Query::ReadPartial(std::string_view bytes) const {
  OPTNOISE_ASSIGN_OR_RETURN(TableTotals totals, DecodeTotals(state_->shape, bytes));
  return PartialResult(std::move(totals));
}

absl::StatusOr<ReleasedTable> Query::Release(PartialResult totals) const {
  OPTNOISE_RETURN_IF_ERROR(totals.CheckQuery(state_->shape->fingerprint));
  const std::unique_ptr<const TableTotals> used_up = std::move(totals.totals_);
  return ReleaseTotals(state_->design, state_->estimator, *used_up);
}

// The charge comes last, so that no failure wastes it. Until then the table is only in memory.
absl::StatusOr<ReleasedTable> Query::Release(PartialResult totals, const Ledger& ledger,
                                             std::string_view label) const {
  OPTNOISE_ASSIGN_OR_RETURN(ReleasedTable table, Release(std::move(totals)));
  OPTNOISE_RETURN_IF_ERROR(ledger.Charge(cost(), label, mechanism()));
  return table;
}

}  // namespace optnoise
