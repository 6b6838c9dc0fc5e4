// Divides a plan's figures among parts: one for each count or sum over public groups, whatever its
// tables, and one query for the other figures of each set of group columns.
#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "optnoise/lib/tables/internal/row_schema.h"
#include "optnoise/mechanisms/publication/parts/internal/linear_statistic.h"
#include "optnoise/mechanisms/publication/publication_plan.h"
#include "optnoise/mechanisms/queries/query_spec.h"

namespace optnoise::internal {

struct PartRequest {
  enum class Kind { kBounded, kScaled, kQuery };

  Kind kind = Kind::kQuery;
  LinearStatistic statistic = {};    // Unless it is a query.
  QuerySpec query = {};              // Without a budget.
  std::vector<size_t> columns = {};  // The query's, among the publication's group columns.
  bool selects_groups = false;
  size_t first_table = 0;
  size_t measurements = 0;  // Of a query: its figures, and its selection.
  // How much the mean variance of its figures matters, each in units of what one row can add.
  double weight = 0;
};

struct FigureSource {
  struct Output {
    size_t part = 0;
    size_t index = 0;
  };

  Output output;
  std::string name = {};  // If empty, the part's name for it.
  // A centred sum gets back `centre` times this count.
  std::optional<Output> count = {};
  double centre = 0;
};

struct TableSources {
  std::vector<size_t> columns;  // In the table's order.
  bool is_public = true;
  std::vector<FigureSource> figures = {};
};

struct Division {
  // The plan has passed CheckPlan.
  static absl::StatusOr<Division> Of(const PublicationPlan& plan);

  size_t SizeOf(size_t public_column) const { return schema->list(public_column)->names().size(); }

  std::shared_ptr<const RowSchema> schema;
  std::vector<PartRequest> parts;
  std::vector<TableSources> tables;
};

}  // namespace optnoise::internal
