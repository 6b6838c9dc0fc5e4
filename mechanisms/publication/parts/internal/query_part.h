// Figures that do not add up across cells, or whose groups are selected: a query of its own, fed
// from the publication's one reading of the rows.
#pragma once

#include <vector>

#include "optnoise/mechanisms/publication/parts/internal/part.h"
#include "optnoise/mechanisms/queries/query_spec.h"

namespace optnoise::internal {

// `columns` has the place of each of the query's group columns in `all`, the publication's rules.
MadePart MakeQueryPart(QuerySpec spec, const Budget& budget, std::vector<size_t> columns,
                       const RowRules& all);

}  // namespace optnoise::internal
