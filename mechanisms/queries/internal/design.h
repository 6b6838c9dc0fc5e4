// Chooses how a query spends its budget, from public parameters alone.
//
// Why the release is private. Picture every possible group being noised, empty or not, and apart
// from that being selected or not. The table is the groups that were selected, with their noisy
// figures, so it is post-processing of two mechanisms whose epsilons and deltas add up to the
// query's. Nothing about either depends on which groups exist or were selected, and noise that is
// never shown need not be drawn.
//
// One person changes at most N groups, by at most R rows each. Noise that is drawn group by group
// is therefore N releases at the sensitivity of R rows. Noise that is drawn over all groups at once
// needs their number, so it is a candidate only for a public list.
#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <optional>

#include "optnoise/mechanisms/queries/group_selector.h"
#include "optnoise/mechanisms/queries/internal/layout.h"
#include "optnoise/mechanisms/queries/internal/totals_noise.h"

namespace optnoise {

struct Design {
  static absl::StatusOr<Design> For(const QueryShape& shape);

  Layout layout;
  std::shared_ptr<const TotalsNoise> noise;  // Null if only the groups are asked for.
  std::optional<GroupSelector> selector = {};
};

}  // namespace optnoise
