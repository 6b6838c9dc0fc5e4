// Reads any table as numbered values with a weight, for JointTable and FunnelTable.
//
//   JointTable table(/*known=*/0, /*observed=*/1);
//   absl::StatusOr<LabelledTable> read =
//       ReadLabelledRows(source, {.variables = {{"illness"}, {"job", "town"}}},
//                        [&](auto values, double weight) { return table.Add(values, weight); });
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>
#include <absl/types/span.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "optnoise/lib/information/labels.h"
#include "optnoise/lib/tables/source.h"

namespace optnoise {

struct LabelledColumns {
  // The names of one or more columns, which together hold one value.
  using Variable = std::vector<std::string>;

  std::vector<Variable> variables;
  std::optional<std::string> weight = {};  // Without it, each row weighs 1.
  bool match_case = false;
  bool totals_are_rows = false;  // A row that looks like a total is a real row.
};

struct LabelledTable {
  std::vector<Labels> labels;        // Each variable's values.
  std::vector<std::string> notices;  // For the holder of the rows.
};

using LabelledRowVisitor =
    absl::FunctionRef<absl::Status(absl::Span<const int32_t> values, double weight)>;

absl::StatusOr<LabelledTable> ReadLabelledRows(TableSource& source, const LabelledColumns& columns,
                                               LabelledRowVisitor visit);

}  // namespace optnoise
