// What to publish and what it may cost. Nothing here may depend on private data.
//
//   PublicationPlan plan = {.budget = {.epsilon = 1},
//                           .row_is_person = true,
//                           .columns = {{.name = "age", .bins = {0, 18, 65, 120}}},
//                           .tables = {{.name = "by_age", .group_by = {"age"}, .count = true}}};
//   absl::StatusOr<PublicationPlan> same = PublicationPlan::Read("plan.toml");
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "optnoise/lib/privacy/budget.h"
#include "optnoise/lib/tables/row_rules.h"
#include "optnoise/lib/tables/source.h"
#include "optnoise/mechanisms/queries/query_spec.h"

namespace optnoise {

struct PlanColumn {
  std::string name;
  // To group by. With neither, the groups come from the rows and are selected privately. A row that
  // is on no list or in no bin is left out of every table, so that the tables agree.
  std::optional<std::vector<std::string>> values = {};
  std::vector<double> bins = {};
  // For a statistic. What is left out is chosen privately.
  std::optional<std::pair<double, double>> bounds = {};
  std::optional<double> total_per_person = {};
};

struct PlanTable {
  struct Quantile {
    double rank = 0.5;
    std::string column;
  };

  std::string name;                        // Also its file's, with ".csv".
  std::vector<std::string> group_by = {};  // None is the grand total.
  std::string running = {};  // One of those: counts and sums up to and including each value.
  bool count = false;
  bool people = false;
  std::vector<std::string> sum = {};
  std::vector<std::string> mean = {};
  std::vector<std::string> median = {};
  std::vector<Quantile> quantile = {};
  std::vector<std::string> variance = {};
  std::vector<std::string> stddev = {};
  double weight = 1;  // How much the variance of its figures matters.
};

struct PublicationPlan {
  static constexpr size_t kMostBytes = 16 << 20;  // Of its text.
  static constexpr size_t kMostTables = 1000;
  static constexpr size_t kMostGroupColumns = 64;
  static constexpr size_t kMostColumnsOfTable = 8;
  // Over all tables, a table of k columns counting 2^k. Planning takes up to its square in steps.
  static constexpr size_t kMostSubsets = 16'384;
  static constexpr size_t kMostCellsOfTable = 1'000'000;
  static constexpr size_t kMostFigures = 4'000'000;  // Cells times statistics, over all tables.

  // TOML. A `file` of values is read at once, relative to the plan's folder.
  static absl::StatusOr<PublicationPlan> Read(const std::string& path);
  // Errors begin with `source` and the line, unless `source` is empty. Without a folder, a plan
  // that names a file is refused.
  static absl::StatusOr<PublicationPlan> Parse(std::string_view toml, std::string source = "plan",
                                               const std::optional<std::string>& folder = {});
  // Parse reads it back. It names no file.
  std::string ToToml() const;

  // An error about a key such as "tables.0.group_by", which begins with its line if that is known.
  absl::Status ErrorAt(std::string key, std::string_view message) const;

  Budget budget = {};  // For all tables together.
  std::string person = {};
  bool row_is_person = false;
  std::vector<PlanColumn> columns = {};
  std::vector<PlanTable> tables = {};

  std::vector<RowFilter> where = {};
  std::optional<int64_t> rows_per_person = {};  // Chosen privately if it is left out.
  PersonKeys person_keys = PersonKeys::kChecked;
  BadCells bad_cells = BadCells::kStop;
  bool totals_are_rows = false;  // As in QuerySpec.
  bool intervals = true;
  std::string title = {};  // Of the report.

  // Where a plan that was read came from.
  struct Origin {
    std::string source;
    std::map<std::string, int64_t> lines;
    std::vector<std::string> files;  // Of values.
  } origin = {};
};

}  // namespace optnoise
