// Synthetic tables for the tests of queries.
#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/queries/query.h"
#include "optnoise/tests/support/status.h"

namespace optnoise {

struct TestRow {
  std::string person;
  std::string group;
  std::vector<double> values = {};
};
using TestTable = std::vector<TestRow>;
using Names = std::vector<std::string>;

// Gives each limit that is not stated the value 1, so that none is chosen.
inline Query WithLimits(QuerySpec spec) {
  spec.groups_per_person = spec.groups_per_person.value_or(1);
  spec.rows_per_group = spec.rows_per_group.value_or(1);
  return Must(Query::Create(std::move(spec)));
}

inline PartialResult Accumulate(const Query& query, const TestTable& table, uint64_t seed = 1) {
  Accumulator accumulator = Must(query.InsecureNewAccumulator(seed));
  for (const TestRow& row : table) {
    const size_t width = query.columns().size();
    Must(accumulator.Add({row.person, row.group, absl::MakeSpan(row.values).subspan(0, width)}));
  }
  return Must(accumulator.Finish());
}

inline std::vector<InsecureGroupTotals> TrueTotals(const Query& query, const TestTable& table,
                                                   uint64_t seed = 1) {
  return Must(Accumulate(query, table, seed).InsecureTotals());
}

inline Names NumberedGroups(int count) {
  Names groups;
  groups.reserve(count);
  for (int i = 0; i < count; ++i) groups.push_back(Concat('g', i));
  return groups;
}

}  // namespace optnoise
