#include "optnoise/mechanisms/queries/internal/query_plan.h"

#include <algorithm>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/support/internal/digest.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/scaling/internal/row_weights.h"
#include "optnoise/mechanisms/statistics/internal/all_statistics.h"

namespace optnoise::internal {
namespace {

RowRules RulesOf(const QuerySpec& spec, std::vector<std::string> inputs) {
  RowRules rules = {.person = spec.person,
                    .row_is_person = spec.row_is_person,
                    .person_keys = spec.person_keys,
                    .group_by = spec.group_by,
                    .combinations = spec.combinations,
                    .where = spec.where,
                    .value_columns = std::move(inputs),
                    .bad_cells = spec.bad_cells,
                    .totals_are_rows = spec.totals_are_rows};
  if (spec.grouped) rules.group_by.push_back({"", spec.public_groups});
  return rules;
}

void SettleLimits(QuerySpec& spec, const RowSchema& schema) {
  if (spec.row_is_person) spec.groups_per_person = spec.rows_per_group = 1;
  const auto cells = static_cast<int64_t>(schema.cell_count());
  if (schema.is_public() && (spec.groups_per_person || cells == 1)) {
    spec.groups_per_person = std::min(spec.groups_per_person.value_or(1), cells);
  }
  if (spec.groups_per_person && spec.rows_per_group &&
      spec.rows_per_person >= *spec.groups_per_person * *spec.rows_per_group) {
    spec.rows_per_person.reset();
  }
}

class FigurePlanner final : public StatisticPlanner {
 public:
  explicit FigurePlanner(QueryPlan& plan) : plan_(plan), claimed_(plan.figures.size()) {
    plan.exposed.resize(plan.figures.size());
    plan.quantities = {{"people", Quantity::Kind::kPeople, Quantity::Scaling::kNone},
                       {"rows", Quantity::Kind::kRows, Quantity::Scaling::kNone}};
  }

  absl::Status PlanFigures() {
    if (plan_.selects_groups()) PlanSelection();
#define OPTNOISE_PLAN_STATISTIC(Plan) OPTNOISE_RETURN_IF_ERROR(Plan(*this));
    OPTNOISE_FOR_EACH_STATISTIC(OPTNOISE_PLAN_STATISTIC)
#undef OPTNOISE_PLAN_STATISTIC
    for (const AskedFigure& figure : plan_.figures) {
      if (!claimed_[figure.place]) return Invalid("no statistic gives ", figure.name);
    }
    PlanRowLimit();
    return absl::OkStatus();
  }

  const QuerySpec& spec() const override { return plan_.spec; }
  std::optional<int64_t> public_groups() const override {
    if (plan_.selects_groups()) return std::nullopt;
    return plan_.schema->cell_count();
  }
  bool has_whole_rows() const override { return HasWholeRows(plan_.spec); }

  std::vector<AskedFigure> Claim(absl::FunctionRef<bool(const AskedFigure&)> wanted) override {
    std::vector<AskedFigure> taken;
    for (const AskedFigure& figure : plan_.figures) {
      if (claimed_[figure.place] || !wanted(figure)) continue;
      claimed_[figure.place] = true;
      taken.push_back(figure);
    }
    return taken;
  }

  size_t Add(Quantity quantity) override {
    if (quantity.scaling == Quantity::Scaling::kByRows && has_whole_rows()) {
      quantity.scaling = Quantity::Scaling::kNone;
    }
    std::vector<Quantity>& all = plan_.quantities;
    const auto same = [&quantity](const Quantity& other) {
      return other.key == quantity.key && other.scaling == quantity.scaling &&
             other.limit == quantity.limit;
    };
    const size_t place = std::find_if(all.begin(), all.end(), same) - all.begin();
    if (place == all.size()) all.push_back(std::move(quantity));
    return place;
  }

  void Add(std::unique_ptr<Statistic> statistic) override {
    plan_.statistics.push_back({std::move(statistic)});
  }
  void AddScaled(const AskedFigure& figure, size_t quantity) override {
    plan_.scaled.push_back({figure.place, figure.name, quantity});
  }
  void Expose(const AskedFigure& figure, ColumnQuantities quantities) override {
    plan_.exposed[figure.place] = quantities;
  }

 private:
  static bool HasWholeRows(const QuerySpec& spec) {
    return spec.groups_per_person && spec.rows_per_group && !spec.rows_per_person;
  }

  // Groups are selected by a figure that is published anyway, wherever one can do it.
  void PlanSelection() {
    const QuerySpec& spec = plan_.spec;
    const bool count_is_people = spec.rows_per_group == 1 && !spec.rows_per_person;
    if (spec.groups_per_person) {
      for (const AskedFigure& figure : Claim([&](const AskedFigure& asked) {
             return asked.kind == FigureKind::kPeople ||
                    (asked.kind == FigureKind::kCount && count_is_people);
           })) {
        plan_.threshold_places.push_back(figure.place);
      }
    } else if (spec.people || (spec.count && !spec.rows_per_person)) {
      const AskedFigure first = Claim([](const AskedFigure& asked) { return asked.place == 0; })[0];
      AddScaled(first, Add(spec.people ? PeopleByOwnSize() : RowsByOwnSize()));
    } else {
      plan_.scaled.push_back({std::nullopt, "people", Add(PeopleByOwnSize())});
    }
  }

  void PlanRowLimit() {
    const QuerySpec& spec = plan_.spec;
    const auto by_rows = [](const Quantity& quantity) {
      return quantity.scaling == Quantity::Scaling::kByRows;
    };
    if (has_whole_rows()) {
      const auto groups = static_cast<double>(spec.groups_per_person.value_or(1));
      const auto rows = static_cast<double>(spec.rows_per_group.value_or(1));
      plan_.reach = {groups * rows, MultiplyUp(SqrtUp(groups), rows), spec.groups_per_person,
                     spec.rows_per_group};
    } else if (std::none_of(plan_.quantities.begin(), plan_.quantities.end(), by_rows)) {
      return;
    } else if (spec.rows_per_person) {
      plan_.row_limit = RowLimit::kGiven;
      plan_.reach.l1 = plan_.reach.l2 = static_cast<double>(*spec.rows_per_person);
    } else {
      plan_.row_limit = RowLimit::kChosen;
      plan_.rows_quantity = Add(RowsByOwnSize());
    }
  }

  QueryPlan& plan_;
  std::vector<bool> claimed_;
};

absl::StatusOr<std::string> FingerprintOf(const QueryPlan& plan) {
  const QuerySpec& spec = plan.spec;
  std::vector<std::string> texts = {
      plan.schema->Fingerprint(),
      Concat(spec.epsilon.str(), ' ', spec.delta.str(), ' ', spec.mu_squared.str(), ' ',
             spec.selection_share, ' ', spec.groups_per_person.value_or(0), ' ',
             spec.rows_per_group.value_or(0), ' ', spec.rows_per_person.value_or(0))};
  for (const AskedFigure& figure : plan.figures) {
    texts.push_back(Concat(figure.of.low, ' ', figure.of.high, ' ', figure.name));
  }
  for (const Quantity& quantity : plan.quantities) {
    texts.push_back(Concat(static_cast<int>(quantity.scaling), ' ', quantity.limit.value_or(0), ' ',
                           quantity.key));
  }
  return Digest({texts.begin(), texts.end()});
}

}  // namespace

absl::StatusOr<std::shared_ptr<const QueryPlan>> QueryPlan::Create(QuerySpec spec) {
  const DefaultFloatingPoint environment;
  OPTNOISE_RETURN_IF_ERROR(CheckQuerySpec(spec));
  auto plan = std::make_shared<QueryPlan>();
  std::vector<std::string> inputs;
  OPTNOISE_ASSIGN_OR_RETURN(plan->figures, ListFigures(spec, inputs));
  OPTNOISE_ASSIGN_OR_RETURN(plan->schema, RowSchema::Create(RulesOf(spec, std::move(inputs))));
  if (plan->selects_groups() && Budget{0, spec.delta}.DeltaDown() == 0) {
    return Invalid(
        "grouping needs a public list of groups, or a delta above 0 to select them "
        "privately: that a group exists can give a person away");
  }
  if (plan->figures.empty() && !plan->selects_groups()) {
    return Invalid("ask for a count, sum, mean or other statistic");
  }
  SettleLimits(spec, *plan->schema);
  plan->spec = std::move(spec);
  OPTNOISE_RETURN_IF_ERROR(FigurePlanner(*plan).PlanFigures());
  OPTNOISE_RETURN_IF_ERROR(DivideBudget(*plan));
  OPTNOISE_ASSIGN_OR_RETURN(plan->fingerprint, FingerprintOf(*plan));
  return plan;
}

int64_t QueryPlan::row_weight() const {
  return row_limit == RowLimit::kWholeRows ? 1 : kFullRowWeight;
}

Allowance QueryPlan::AllowanceOf(const StatisticPart& part, const Purse& statistics_purse,
                                 bool gaussian) const {
  const Purse& from = part.statistic->weighs_rows() ? statistics_purse : purse;
  Allowance allowance = from.Left(gaussian).Share(part.share);
  allowance.delta = lone_delta;
  return allowance;
}

}  // namespace optnoise::internal
