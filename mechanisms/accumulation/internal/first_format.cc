// Reads format 1 of a partial result. After the sources it has how many groups, and for each: its
// name, people and rows, then for each distinct column and bounds, of the sums and then of the
// means, the rows with a value and their sum in units.
#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "optnoise/lib/support/internal/digest.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/accumulation/internal/table_totals.h"
#include "optnoise/mechanisms/statistics/internal/bounded/bounded_figures.h"

namespace optnoise::internal {
namespace {

bool WasInFirstFormat(const QueryPlan& plan) {
  const RowRules& rules = plan.schema->rules();
  const auto existed = [&plan](const AskedFigure& figure) {
    if (figure.kind == FigureKind::kCount) return true;
    return (figure.kind == FigureKind::kSum || figure.kind == FigureKind::kMean) &&
           figure.of.has_bounds() && plan.exposed[figure.place].has_value();
  };
  return std::all_of(plan.figures.begin(), plan.figures.end(), existed) && rules.where.empty() &&
         (rules.group_by.empty() ||
          (rules.group_by.size() == 1 && rules.group_by[0].bins.empty())) &&
         !plan.spec.rows_per_person && plan.spec.totals_per_person.empty();
}

struct StoredColumn {
  SummedColumn bounds;
  ColumnQuantities quantities;
  bool first_of_input;  // Columns that differ only in their bounds now share their rows with a
                        // value.
};

std::vector<StoredColumn> StoredColumns(const QueryPlan& plan) {
  std::vector<StoredColumn> columns;
  absl::flat_hash_set<size_t> seen;
  for (const AskedFigure& figure : plan.figures) {
    const std::optional<ColumnQuantities>& exposed = plan.exposed[figure.place];
    if (!exposed || !seen.insert(exposed->units).second) continue;
    columns.push_back({{figure.input, figure.of}, *exposed, seen.insert(exposed->present).second});
  }
  return columns;
}

std::optional<uint32_t> CellNamed(const std::string& name, TableTotals& totals) {
  const RowSchema& schema = *totals.plan->schema;
  if (schema.rules().group_by.empty()) return name.empty() ? std::optional(0U) : std::nullopt;
  if (schema.is_public()) return schema.FindCell({&name, 1});
  totals.names.push_back({name});
  return totals.names.size() - 1;
}

}  // namespace

absl::StatusOr<std::shared_ptr<const QueryPlan>> PlanWithLimitsOfOne(
    std::shared_ptr<const QueryPlan> plan) {
  if (plan->spec.groups_per_person && plan->spec.rows_per_group) return plan;
  QuerySpec spec = plan->spec;
  spec.groups_per_person = spec.groups_per_person.value_or(1);
  spec.rows_per_group = spec.rows_per_group.value_or(1);
  return QueryPlan::Create(std::move(spec));
}

absl::StatusOr<std::string> FirstFormatFingerprint(const QueryPlan& plan) {
  if (!WasInFirstFormat(plan)) return "";
  const QuerySpec& spec = plan.spec;
  const bool grouped = !plan.schema->rules().group_by.empty();
  std::vector<std::string> texts = {spec.epsilon.str(), spec.delta.str(),
                                    Concat(spec.selection_share)};
  for (const int64_t number : std::initializer_list<int64_t>{
           spec.count, std::ssize(spec.sums), std::ssize(spec.means), grouped,
           spec.groups_per_person.value_or(1), spec.rows_per_group.value_or(1), spec.row_is_person,
           static_cast<int64_t>(spec.person_keys)}) {
    texts.push_back(Concat(number));
  }
  for (const auto* list : {&spec.sums, &spec.means}) {
    for (const BoundedColumn& bounds : *list) {
      texts.push_back(Concat(bounds.low, ':', bounds.high, ':', bounds.column));
    }
  }
  if (grouped && plan.schema->is_public()) {
    for (uint32_t cell = 0; cell < plan.schema->cell_count(); ++cell) {
      texts.push_back(plan.schema->CellNames(cell)[0]);
    }
  }
  return Digest({texts.begin(), texts.end()});
}

bool ReadFirstFormatGroups(ByteReader& reader, TableTotals& totals) {
  const std::vector<StoredColumn> columns = StoredColumns(*totals.plan);
  absl::flat_hash_set<std::string> seen;
  for (uint64_t left = reader.Word(); left > 0 && reader.ok(); --left) {
    const std::string name(reader.Text());
    const auto people = static_cast<int64_t>(reader.Word());
    const auto rows = static_cast<int64_t>(reader.Word());
    const std::optional<uint32_t> cell = CellNamed(name, totals);
    if (!cell || !seen.insert(name).second || people < 1 || rows < people ||
        rows > TableTotals::kMostRows - totals.report.used ||
        rows > people * totals.plan->spec.rows_per_group.value_or(1)) {
      return false;
    }
    totals.report.rows = totals.report.used += rows;
    totals.tallies[kPeopleQuantity].Add(*cell, people);
    totals.tallies[kRowsQuantity].Add(*cell, rows);
    for (const auto& [bounds, quantities, first_of_input] : columns) {
      const absl::int128 present = reader.Word();
      const auto units = static_cast<absl::int128>(reader.Wide());
      if (present > rows || units < present * bounds.ToUnits(bounds.low) ||
          units > present * bounds.ToUnits(bounds.high)) {
        return false;
      }
      if (first_of_input) totals.tallies[quantities.present].Add(*cell, present);
      totals.tallies[quantities.units].Add(*cell, units);
    }
  }
  return true;
}

}  // namespace optnoise::internal
