#include "optnoise/tools/cli/release/raw_rows.h"

#include <absl/strings/str_replace.h>

#include <charconv>
#include <cmath>
#include <limits>

#include "optnoise/lib/support/status.h"
#include "optnoise/tools/cli/tables/table_input.h"

namespace optnoise::cli {
namespace {

// Rounding one cell is safe here, unlike in `add`: it is clamped afterwards.
absl::Status ReadRawValue(TableReader& table, size_t column, double& value) {
  const NumberCell cell = table.Number(column);
  switch (cell.kind) {
    case NumberKind::kNumber:
      value = 0;  // Stays if the number underflows.
      std::from_chars(cell.decimal.data(), cell.decimal.data() + cell.decimal.size(), value);
      break;
    case NumberKind::kEmpty:
    case NumberKind::kNaN:
      value = std::numeric_limits<double>::quiet_NaN();
      break;
    case NumberKind::kInfinity:
      value = HUGE_VAL;
      break;
    case NumberKind::kNegativeInfinity:
      value = -HUGE_VAL;
      break;
    default:
      return table.NumberError(column, cell.kind);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<PartialResult> AccumulateFile(const Query& query, const QueryOptions& options) {
  std::vector<std::string> columns = query.columns();
  std::vector<double> values(columns.size());
  const auto place_of = [&](const Single<std::string>& column) -> std::optional<size_t> {
    if (!column) return std::nullopt;
    columns.push_back(*column);
    return columns.size() - 1;
  };
  const std::optional<size_t> person = place_of(options.person);
  const std::optional<size_t> group = place_of(options.group_by);
  OPTNOISE_ASSIGN_OR_RETURN(TableReader table,
                            OpenTable(*options.file, columns, options.table.format()));
  OPTNOISE_ASSIGN_OR_RETURN(Accumulator accumulator, query.NewAccumulator());
  const auto refuse = [&](const absl::Status& cause) {
    return Invalid(table.name(), ", line ", accumulator.refused_row(), ", column '",
                   columns[person.value_or(group.value_or(0))], "': ", cause.message());
  };
  while (table.Next()) {
    for (size_t i = 0; i < values.size(); ++i) {
      OPTNOISE_RETURN_IF_ERROR(ReadRawValue(table, i, values[i]));
    }
    const QueryRow row = {person ? table.Text(*person) : "", group ? table.Text(*group) : "",
                          values, table.line()};
    if (const absl::Status added = accumulator.Add(row); !added.ok()) return refuse(added);
  }
  OPTNOISE_RETURN_IF_ERROR(table.status());
  absl::StatusOr<PartialResult> totals = accumulator.Finish();
  if (!totals.ok()) return refuse(totals.status());
  return totals;
}

}  // namespace optnoise::cli
