#include "optnoise/tools/audit/queries.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "optnoise/lib/support/status.h"

namespace optnoise {
namespace {

constexpr double kNotShown = std::numeric_limits<double>::quiet_NaN();

// The size of the noise follows the chosen limit, so a value tells more in units of its own error.
void ObserveFigure(const std::vector<const ReleasedRow*>& rows, size_t place,
                   std::vector<double>& seen) {
  double total = 0;
  double total_in_errors = 0;
  for (const ReleasedRow* row : rows) {
    if (row == nullptr) {
      seen.insert(seen.end(), 4, kNotShown);
      continue;
    }
    const Figure& figure = row->figures[place];
    const double in_errors = figure.variance > 0 ? figure.value / std::sqrt(figure.variance) : 0;
    seen.insert(seen.end(), {figure.low, figure.value, figure.high, in_errors});
    if (std::isnan(figure.value)) continue;
    total += figure.value;
    total_in_errors += in_errors;
  }
  seen.insert(seen.end(), {total, total_in_errors});
}

}  // namespace

std::vector<double> ObserveTable(const Query& query, const ReleasedTable& table,
                                 const std::vector<std::string>& watched) {
  std::vector<const ReleasedRow*> rows;
  for (const std::string& group : watched) {
    const auto found = std::find_if(table.begin(), table.end(),
                                    [&](const ReleasedRow& row) { return row.group == group; });
    rows.push_back(found == table.end() ? nullptr : &*found);
  }
  double note_bytes = 0;
  for (const std::string& note : table.notes) note_bytes += static_cast<double>(note.size());
  std::vector<double> seen = {static_cast<double>(table.size()),
                              static_cast<double>(table.notes.size()), note_bytes};
  const size_t figures = query.figure_names().size();
  for (size_t place = 0; place < figures; ++place) ObserveFigure(rows, place, seen);
  for (size_t i = 0; i < figures; ++i) {  // No figure has more than one limit.
    const ChosenLimit limit = i < table.limits.size() ? table.limits[i] : ChosenLimit();
    seen.insert(seen.end(), {static_cast<double>(limit.norm), limit.limit, limit.scaled_away});
  }
  for (size_t i = 0; i < query.columns().size(); ++i) {
    const ChosenBounds bounds = i < table.bounds.size() ? table.bounds[i] : ChosenBounds();
    seen.insert(seen.end(), {bounds.low, bounds.high});
  }
  return seen;
}

absl::StatusOr<AuditResult> AuditQuery(const Query& query, absl::Span<const QueryRow> rows,
                                       absl::Span<const QueryRow> neighbour,
                                       const std::vector<std::string>& watched, int64_t draws,
                                       double risk) {
  const auto release =
      [&](absl::Span<const QueryRow> input) -> absl::StatusOr<std::vector<double>> {
    // Anew each time, since the rows that a person loses to a limit are picked at random.
    OPTNOISE_ASSIGN_OR_RETURN(Accumulator accumulator, query.NewAccumulator());
    for (const QueryRow& row : input) OPTNOISE_RETURN_IF_ERROR(accumulator.Add(row));
    OPTNOISE_ASSIGN_OR_RETURN(PartialResult totals, accumulator.Finish());
    OPTNOISE_ASSIGN_OR_RETURN(const ReleasedTable table, query.Release(std::move(totals)));
    return ObserveTable(query, table, watched);
  };
  return AuditRelease(release, rows, neighbour, ToDouble(query.cost().delta, Rounding::kUp), draws,
                      risk);
}

}  // namespace optnoise
