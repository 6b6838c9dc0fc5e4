// All that a query settles before it sees a row: what is added up, and who gets what of the budget.
//
// The parts of a release run in turn: the selection of groups, each total that is scaled by its own
// size, then the statistics of rows. Each has a fixed share of the purse, and all have one form of
// noise, so they compose as allowance.h and purse.h say. Selection adds its delta.
#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "optnoise/lib/privacy/budget.h"
#include "optnoise/lib/tables/internal/row_schema.h"
#include "optnoise/mechanisms/scaling/internal/purse.h"
#include "optnoise/mechanisms/statistics/internal/group_threshold.h"
#include "optnoise/mechanisms/statistics/internal/statistic.h"

namespace optnoise::internal {

struct ScaledPart {
  std::optional<size_t> place;  // Of its figure. Unset if it only selects groups.
  std::string name;
  size_t quantity = 0;
  double share = 1;
};

struct StatisticPart {
  std::unique_ptr<Statistic> statistic;
  double share = 1;  // Of the statistics' purse if it weighs rows, and else of the whole one.
};

enum class RowLimit {
  kWholeRows,  // Nobody is scaled, or no statistic needs a limit on rows.
  kGiven,      // Each person is weighed as they are added.
  kChosen,     // Each size class is weighed at the release.
};

struct QueryPlan {
  static absl::StatusOr<std::shared_ptr<const QueryPlan>> Create(QuerySpec spec);

  bool selects_groups() const { return !schema->is_public(); }
  int64_t row_weight() const;
  // `statistics_purse` is what choosing a limit on rows has left of it.
  Allowance AllowanceOf(const StatisticPart& part, const Purse& statistics_purse,
                        bool gaussian) const;

  // As given, with the limits that follow from the rest filled in, and those that cannot bind gone.
  QuerySpec spec;
  std::shared_ptr<const RowSchema> schema;
  std::vector<AskedFigure> figures;
  std::vector<Quantity> quantities;
  std::vector<std::optional<ColumnQuantities>> exposed;  // By figure.
  std::string fingerprint;

  RowLimit row_limit = RowLimit::kWholeRows;
  RowReach reach;            // Unless the limit is chosen.
  size_t rows_quantity = 0;  // If it is, the rows by size class.

  // If groups are selected, that is done by this where a person's groups are limited, and otherwise
  // by the first scaled part.
  std::optional<GroupThreshold> threshold;
  std::vector<size_t> threshold_places;  // The figures that are its noisy number of people.
  double selection_delta = 0;
  std::vector<ScaledPart> scaled;
  std::vector<StatisticPart> statistics;
  double statistics_share = 1;   // Of those that weigh rows.
  double statistics_weight = 0;  // Their weights together.
  double lone_delta = 0;         // For a lone statistic that weighs it.

  Purse purse;  // If it allows both forms, the first limit that is chosen decides.
  Budget cost;
  Guarantee guarantee;
};

absl::Status CheckQuerySpec(const QuerySpec& spec);
// In the order of output. `inputs` gets the columns that they read, each once.
absl::StatusOr<std::vector<AskedFigure>> ListFigures(const QuerySpec& spec,
                                                     std::vector<std::string>& inputs);
// Sets the shares, the purse, the threshold, the cost and the guarantee.
absl::Status DivideBudget(QueryPlan& plan);

}  // namespace optnoise::internal
