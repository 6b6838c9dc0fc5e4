#include "optnoise/mechanisms/publication/publication.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/privacy/risk.h"
#include "optnoise/lib/random/bit_source.h"
#include "optnoise/lib/support/internal/digest.h"
#include "optnoise/lib/support/interruption.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/publication/internal/assembly.h"
#include "optnoise/mechanisms/publication/internal/plan_checks.h"
#include "optnoise/mechanisms/publication/internal/shares.h"
#include "optnoise/mechanisms/publication/parts/internal/bounded_part.h"
#include "optnoise/mechanisms/publication/parts/internal/query_part.h"
#include "optnoise/mechanisms/publication/parts/internal/scaled_part.h"

namespace optnoise {
namespace internal {
namespace {

MadePart MakePart(const Division& division, const PartRequest& request, const Budget& budget) {
  const double effort = 1 / static_cast<double>(division.parts.size());
  switch (request.kind) {
    case PartRequest::Kind::kBounded:
      return MakeBoundedPart(request.statistic, budget, effort);
    case PartRequest::Kind::kScaled:
      return MakeScaledPart(request.statistic, budget, effort);
    default:
      return MakeQueryPart(request.query, budget, request.columns, division.schema->rules());
  }
}

absl::Status CheckHeaders(const Assembly& assembly) {
  for (size_t index = 0; index < assembly.plan.tables.size(); ++index) {
    const PlanTable& table = assembly.plan.tables[index];
    absl::flat_hash_set<std::string> names(table.group_by.begin(), table.group_by.end());
    for (const std::string& figure : assembly.FigureNames(index)) {
      for (const std::string& name : {figure, figure + "_low", figure + "_high"}) {
        if (names.insert(name).second) continue;
        return assembly.plan.ErrorAt(
            Concat("tables.", index),
            Concat("table '", table.name, "' would have two columns named '", name, '\''));
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace internal

struct Publication::State : internal::Assembly {
  std::string fingerprint;
};

absl::StatusOr<Publication> Publication::Create(PublicationPlan plan) {
  const internal::DefaultFloatingPoint environment;
  OPTNOISE_RETURN_IF_ERROR(internal::CheckPlan(plan));
  const auto state = std::make_shared<State>();
  state->plan = std::move(plan);
  OPTNOISE_ASSIGN_OR_RETURN(state->division, internal::Division::Of(state->plan));
  const std::vector<internal::PartRequest>& requests = state->division.parts;
  OPTNOISE_ASSIGN_OR_RETURN(const std::vector<Budget> shares,
                            internal::ShareBudget(requests, state->plan.budget));
  std::string layouts;
  for (size_t i = 0; i < requests.size(); ++i) {
    OPTNOISE_RETURN_IF_ERROR(CheckInterruption());
    internal::MadePart part = internal::MakePart(state->division, requests[i], shares[i]);
    if (!part.ok()) {
      const size_t table = requests[i].first_table;
      return state->plan.ErrorAt(
          Concat("tables.", table),
          Concat("table '", state->plan.tables[table].name, "': ", part.status().message()));
    }
    layouts += (*part)->layout() + ';';
    state->parts.push_back(*std::move(part));
  }
  OPTNOISE_RETURN_IF_ERROR(internal::CheckHeaders(*state));
  // A plan that was read has its columns sorted, and their order changes nothing.
  PublicationPlan sorted = state->plan;
  std::sort(sorted.columns.begin(), sorted.columns.end(),
            [](auto& a, auto& b) { return a.name < b.name; });
  OPTNOISE_ASSIGN_OR_RETURN(
      state->fingerprint,
      internal::Digest({sorted.ToToml(), state->division.schema->Fingerprint(), layouts}));
  return Publication(state);
}

const PublicationPlan& Publication::plan() const { return state_->plan; }

// Parts whose shares are in mu^2, of a budget that is not, use all of its delta between them.
Budget Publication::cost() const {
  Budget sum;
  for (const auto& part : state_->parts) sum = sum + part->cost();
  return sum.is_gaussian() && !plan().budget.is_gaussian() ? plan().budget : sum;
}

Guarantee Publication::guarantee() const {
  std::vector<Guarantee> guarantees;
  guarantees.reserve(state_->parts.size());
  for (const auto& part : state_->parts) guarantees.push_back(part->guarantee());
  return Guarantee::Composed(guarantees);
}

std::string Publication::mechanism() const {
  std::vector<std::string> names;
  for (const auto& part : state_->parts) {
    if (std::count(names.begin(), names.end(), part->mechanism()) == 0)
      names.push_back(part->mechanism());
  }
  return absl::StrJoin(names, ", ");
}

absl::StatusOr<PublicationForecast> Publication::Forecast() const {
  const internal::DefaultFloatingPoint environment;
  OPTNOISE_ASSIGN_OR_RETURN(PublicationForecast forecast, state_->Forecast());
  OPTNOISE_ASSIGN_OR_RETURN(forecast.notes.emplace_back(), DescribeRisk(guarantee()));
  return forecast;
}

std::vector<ColumnRequest> Publication::requests() const {
  return state_->division.schema->Requests();
}

absl::StatusOr<std::string> Publication::PersonKey(std::string_view person) const {
  return state_->division.schema->PersonKey(person);
}

absl::StatusOr<PublicationTotals> Publication::Read(TableSource& source) const {
  const internal::DefaultFloatingPoint environment;
  internal::RowKeyer keyer(state_->division.schema);
  std::vector<std::unique_ptr<internal::PartReader>> readers;
  for (const auto& part : state_->parts) {
    OPTNOISE_ASSIGN_OR_RETURN(readers.emplace_back(), part->NewReader(keyer));
  }
  const absl::Status read = keyer.Read(source, [&readers](const internal::KeyedBatch& batch) {
    for (const auto& reader : readers) reader->Add(batch);
  });
  if (!read.ok()) return internal::WithLineOfMissingColumn(plan(), read);
  std::array<uint64_t, 2> name{};
  OPTNOISE_RETURN_IF_ERROR(SecureBits().Fill(absl::MakeSpan(name)));
  internal::TotalsOfParts totals = {
      state_->fingerprint, {Concat(name[0], '-', name[1])}, keyer.Report(), {}};
  for (auto& reader : readers) {
    OPTNOISE_ASSIGN_OR_RETURN(totals.parts.emplace_back(), reader->Finish());
    reader.reset();
  }
  return PublicationTotals(std::move(totals));
}

absl::StatusOr<PublicationTotals> Publication::ReadPartial(std::string_view bytes) const {
  OPTNOISE_ASSIGN_OR_RETURN(
      internal::TotalsOfParts totals,
      internal::TotalsOfParts::Decode(bytes, state_->fingerprint, state_->parts));
  return PublicationTotals(std::move(totals));
}

absl::StatusOr<PublishedTables> Publication::Release(PublicationTotals totals) const {
  const internal::DefaultFloatingPoint environment;
  OPTNOISE_RETURN_IF_ERROR(totals.CheckPlan(state_->fingerprint));
  std::vector<internal::PartRelease> releases(state_->parts.size());
  for (size_t i = 0; i < releases.size(); ++i) {
    OPTNOISE_ASSIGN_OR_RETURN(releases[i], state_->parts[i]->Release(*totals.totals_->parts[i]));
  }
  return state_->Tables(releases);
}

absl::StatusOr<PublishedTables> Publication::Release(PublicationTotals totals, const Ledger& ledger,
                                                     std::string_view label) const {
  OPTNOISE_ASSIGN_OR_RETURN(PublishedTables tables, Release(std::move(totals)));
  OPTNOISE_RETURN_IF_ERROR(ledger.Charge(cost(), label, mechanism(), guarantee()));
  return tables;
}

}  // namespace optnoise
