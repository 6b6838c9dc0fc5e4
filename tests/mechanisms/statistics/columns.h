// Releases of one column "x", given as a list of values for each group. Each row is a person.
#pragma once

#include <string>
#include <vector>

#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/queries/query.h"
#include "optnoise/tests/support/status.h"

namespace optnoise {

using ColumnValues = std::vector<double>;

// Groups are released independently, so `copies` of each give that many draws at once.
inline ReleasedTable ReleaseColumn(QuerySpec spec, const std::vector<ColumnValues>& groups,
                                   size_t copies = 1) {
  spec.row_is_person = true;
  spec.grouped = true;
  std::vector<std::string> names(groups.size() * copies);
  for (size_t i = 0; i < names.size(); ++i) names[i] = Concat('g', i);
  spec.public_groups = names;
  const Query query = Must(Query::Create(spec));
  Accumulator accumulator = Must(query.NewAccumulator());
  for (size_t i = 0; i < names.size(); ++i) {
    for (const double& value : groups[i / copies]) {
      Must(accumulator.Add({.group = names[i], .values = {&value, 1}}));
    }
  }
  return Must(query.Release(Must(accumulator.Finish())));
}

// The values of a function at n evenly spread points between 0 and 1.
template <class Function>
ColumnValues Evenly(int n, const Function& function) {
  ColumnValues values(n);
  for (int i = 0; i < n; ++i) values[i] = function((i + 0.5) / n);
  return values;
}

inline double ShareCovering(const ReleasedTable& table, size_t figure, double truth) {
  double covering = 0;
  for (const ReleasedRow& row : table) {
    covering += row.figures[figure].low <= truth && truth <= row.figures[figure].high ? 1 : 0;
  }
  return covering / static_cast<double>(table.size());
}

}  // namespace optnoise
