#include "optnoise/mechanisms/publication/internal/plan_checks.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>

#include "optnoise/lib/privacy/parameters.h"
#include "optnoise/lib/privacy/sensitivity.h"
#include "optnoise/lib/support/internal/text.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/lib/tables/internal/row_schema.h"
#include "optnoise/mechanisms/publication/internal/plan_keys.h"

namespace optnoise::internal {
namespace {

using Plan = PublicationPlan;

absl::Status Placed(const Plan& plan, const std::string& key, const absl::Status& status) {
  return status.ok() ? status : plan.ErrorAt(key, Concat(status.message()));
}

bool IsUsableSize(double size) {
  return size >= Sensitivity::kLeastBound && size <= Sensitivity::kMostBound;
}

absl::Status CheckSettings(const Plan& plan) {
  const Budget& budget = plan.budget;
  if (budget.epsilon == 0 && budget.mu_squared == 0) {
    return plan.ErrorAt("epsilon", "the plan needs an epsilon above 0, or a share of a ledger");
  }
  const bool bad_delta = !Budget{1, budget.delta}.Check().ok();
  OPTNOISE_RETURN_IF_ERROR(Placed(plan, bad_delta ? "delta" : "epsilon", budget.Check()));
  const double strength = budget.is_gaussian() ? budget.MuDown() : budget.EpsilonDown();
  OPTNOISE_RETURN_IF_ERROR(Placed(plan, "epsilon", CheckEpsilon(strength)));
  if (plan.row_is_person != plan.person.empty()) {
    return plan.ErrorAt("person",
                        "the plan needs either person = \"COLUMN\" or row_is_person = true");
  }
  const int64_t most_rows = plan.row_is_person ? 1 : QuerySpec::kMostPerPerson;
  if (const int64_t rows = plan.rows_per_person.value_or(1); rows < 1 || rows > most_rows) {
    return plan.ErrorAt("rows_per_person",
                        plan.row_is_person
                            ? "each row is a person, so rows_per_person can only be 1"
                            : Concat("rows_per_person must be from 1 to ", most_rows));
  }
  if (plan.tables.empty()) return plan.ErrorAt("tables", "the plan has no [[tables]]");
  if (plan.tables.size() > Plan::kMostTables) {
    return plan.ErrorAt(Concat("tables.", Plan::kMostTables),
                        Concat("a plan has at most ", Plan::kMostTables, " tables"));
  }
  return Placed(plan, "where",
                RowSchema::Create({.row_is_person = true, .where = plan.where}).status());
}

absl::Status CheckColumn(const Plan& plan, const PlanColumn& column) {
  const auto error = [&](std::string_view key, const auto&... parts) {
    return plan.ErrorAt(Concat("columns.", column.name, '.', key),
                        Concat("column '", column.name, "': ", parts...));
  };
  if (column.name.empty()) return error("", "a column needs a name");
  if (column.bounds) {
    const auto [low, high] = *column.bounds;
    if (!(low < high) || !IsUsableSize(std::max(std::abs(low), std::abs(high)))) {
      return error("bounds", "bounds must be [low, high] with low below high, and of a size from ",
                   Sensitivity::kLeastBound, " to ", Sensitivity::kMostBound);
    }
  }
  if (!IsUsableSize(column.total_per_person.value_or(1))) {
    return error("total_per_person", "total_per_person must be from ", Sensitivity::kLeastBound,
                 " to ", Sensitivity::kMostBound);
  }
  if (!IsPublic(column)) return absl::OkStatus();
  const RowRules alone = {.row_is_person = true,
                          .person_keys = plan.person_keys,
                          .group_by = {{column.name, column.values, column.bins}},
                          .has_cells = false};
  return Placed(plan, Concat("columns.", column.name, column.values ? ".values" : ".bins"),
                RowSchema::Create(alone).status());
}

// On every common file system, NAME.csv is then one visible file inside the folder.
bool IsFileName(std::string_view name) {
  return !name.empty() && name.size() <= 200 && name[0] != '.' && IsUtf8(name) &&
         name.find_first_of("/\\:") == std::string_view::npos &&
         std::none_of(name.begin(), name.end(), absl::ascii_iscntrl);
}

// They differ in letter case, or in one run of up to two letters.
bool LookAlike(std::string_view first, std::string_view second) {
  const std::string a = FoldText(first);
  const std::string b = FoldText(second);
  const auto head = std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin();
  const auto tail =
      std::mismatch(a.rbegin(), a.rend() - head, b.rbegin(), b.rend() - head).first - a.rbegin();
  const auto differing = std::max(std::ssize(a), std::ssize(b)) - head - tail;
  return differing <= std::min<ptrdiff_t>(2, head + tail);
}

class TableChecks {
 public:
  explicit TableChecks(const Plan& plan) : plan_(plan) {}

  absl::Status Check(size_t index) {
    index_ = index;
    const PlanTable& table = plan_.tables[index];
    if (table.name.empty()) return plan_.ErrorAt(Key("name"), "a table needs a name");
    if (!IsFileName(table.name)) {
      return Error("name", "its name becomes a file's, so it cannot be a path, begin with a dot, ",
                   "hold a colon or pass 200 bytes");
    }
    if (!names_.insert(FoldText(table.name)).second)
      return Error("name", "two tables have this name");
    if (!(table.weight >= 1e-9 && table.weight <= 1e9)) {
      return Error("weight", "a weight must be from 1e-9 to 1e9");
    }
    OPTNOISE_RETURN_IF_ERROR(CheckStatistics(table));
    OPTNOISE_RETURN_IF_ERROR(CheckGroups(table));
    return CheckRunning(table);
  }

  // After all tables. A statistic needs no section, so a misspelt one would lose its bounds unseen.
  absl::Status CheckUnusedColumns() const {
    std::vector<std::string> undescribed;
    for (const std::string& name : value_columns_) {
      if (FindColumn(plan_, name) == nullptr) undescribed.push_back(name);
    }
    std::sort(undescribed.begin(), undescribed.end());
    for (const PlanColumn& column : plan_.columns) {
      if (!column.bounds && !column.total_per_person) continue;
      if (value_columns_.contains(column.name) || group_columns_.contains(column.name)) continue;
      for (const std::string& name : undescribed) {
        if (!LookAlike(column.name, name)) continue;
        return plan_.ErrorAt(
            "columns." + column.name,
            Concat("no table uses column '", column.name, "', and '", name,
                   "' has no section; correct the name, or add [columns.", name, ']'));
      }
    }
    return absl::OkStatus();
  }

 private:
  std::string Key(std::string_view key) const { return Concat("tables.", index_, '.', key); }

  template <class... Parts>
  absl::Status Error(std::string_view key, const Parts&... parts) const {
    return plan_.ErrorAt(Key(key), Concat("table '", plan_.tables[index_].name, "': ", parts...));
  }

  static size_t FigureCount(const PlanTable& table) {
    return ValueColumnsOf(table).size() + (table.count ? 1 : 0) + (table.people ? 1 : 0);
  }

  absl::Status CheckStatistics(const PlanTable& table) {
    if (FigureCount(table) == 0) return Error("", "it needs a statistic, such as count = true");
    if (ValueColumnsOf(table).size() > QuerySpec::kMostStatistics) {
      return Error("", "a table has at most ", QuerySpec::kMostStatistics,
                   " statistics of columns");
    }
    for (const auto& [key, column] : ValueColumnsOf(table)) {
      if (column.empty()) return Error(key, "a column needs a name");
      value_columns_.insert(column);
      if (value_columns_.size() > QuerySpec::kMostStatistics) {
        return Error(key, "a plan has statistics of at most ", QuerySpec::kMostStatistics,
                     " columns");
      }
    }
    for (const PlanTable::Quantile& quantile : table.quantile) {
      if (!(quantile.rank > 0 && quantile.rank < 1)) {
        return Error("quantile", "a quantile must be above 0 and below 1");
      }
    }
    return absl::OkStatus();
  }

  absl::Status CheckGroups(const PlanTable& table) {
    if (table.group_by.size() > Plan::kMostColumnsOfTable) {
      return Error("group_by", "a table groups by at most ", Plan::kMostColumnsOfTable, " columns");
    }
    subsets_ += size_t{1} << table.group_by.size();
    if (subsets_ > Plan::kMostSubsets) {
      return Error(
          "group_by",
          "the plan has too many wide tables: one of k columns counts 2^k, and the limit is ",
          Plan::kMostSubsets);
    }
    double cells = 1;
    for (const std::string& name : table.group_by) {
      const PlanColumn* column = FindColumn(plan_, name);
      if (column == nullptr) {
        return Error("group_by", "unknown column '", name, "': describe it under [columns.", name,
                     "], with values, with bins, or with nothing to select its groups privately");
      }
      if (std::count(table.group_by.begin(), table.group_by.end(), name) > 1) {
        return Error("group_by", "it groups by '", name, "' twice");
      }
      if (!IsPublic(*column) && plan_.budget.delta == 0) {
        return Error("group_by", "column '", name, "' has no values or bins, and selecting its ",
                     "groups privately needs a delta above 0");
      }
      if (!IsPublic(*column) && name == plan_.person) {
        return Error("group_by", "column '", name, "' is the person, so no group could be shown");
      }
      if (IsPublic(*column)) {
        cells *=
            static_cast<double>(column->values ? column->values->size() : column->bins.size() - 1);
      }
      group_columns_.insert(name);
    }
    if (group_columns_.size() > Plan::kMostGroupColumns) {
      return Error("group_by", "a plan groups by at most ", Plan::kMostGroupColumns, " columns");
    }
    if (cells > Plan::kMostCellsOfTable) {
      return Error("group_by", "it has ", cells, " cells, and the limit is ",
                   Plan::kMostCellsOfTable);
    }
    figures_ += cells * static_cast<double>(FigureCount(table));
    if (figures_ > Plan::kMostFigures) {
      return Error("group_by", "with it the cells of all tables hold ", figures_,
                   " figures, and the limit is ", Plan::kMostFigures);
    }
    return absl::OkStatus();
  }

  absl::Status CheckRunning(const PlanTable& table) const {
    if (table.running.empty()) return absl::OkStatus();
    if (std::count(table.group_by.begin(), table.group_by.end(), table.running) == 0) {
      return Error("running", "the running column '", table.running, "' is not in its group_by");
    }
    for (const std::string& name : table.group_by) {
      if (!IsPublic(*FindColumn(plan_, name))) {
        return Error("running", "running totals need values or bins for column '", name, "'");
      }
    }
    if (ValueColumnsOf(table).size() > table.sum.size() || (table.people && !plan_.row_is_person)) {
      return Error("running", "only counts of rows and sums add up to running totals");
    }
    return absl::OkStatus();
  }

  const Plan& plan_;
  size_t index_ = 0;
  absl::flat_hash_set<std::string> names_;
  absl::flat_hash_set<std::string> group_columns_;
  absl::flat_hash_set<std::string> value_columns_;
  size_t subsets_ = 0;
  double figures_ = 0;
};

}  // namespace

const PlanColumn* FindColumn(const Plan& plan, std::string_view name) {
  const auto found = std::find_if(plan.columns.begin(), plan.columns.end(),
                                  [name](const PlanColumn& column) { return column.name == name; });
  return found == plan.columns.end() ? nullptr : &*found;
}

std::vector<std::pair<std::string, std::string>> ValueColumnsOf(const PlanTable& table) {
  std::vector<std::pair<std::string, std::string>> columns;
  for (const auto& [key, member] : kStatisticKeys) {
    for (const std::string& column : table.*member) columns.emplace_back(key, column);
  }
  for (const PlanTable::Quantile& each : table.quantile)
    columns.emplace_back("quantile", each.column);
  return columns;
}

absl::Status CheckPlan(const Plan& plan) {
  OPTNOISE_RETURN_IF_ERROR(CheckSettings(plan));
  absl::flat_hash_set<std::string> described;
  for (const PlanColumn& column : plan.columns) {
    if (!described.insert(column.name).second) {
      return plan.ErrorAt("columns", Concat("column '", column.name, "' is described twice"));
    }
    OPTNOISE_RETURN_IF_ERROR(CheckColumn(plan, column));
  }
  TableChecks tables(plan);
  for (size_t i = 0; i < plan.tables.size(); ++i) OPTNOISE_RETURN_IF_ERROR(tables.Check(i));
  return tables.CheckUnusedColumns();
}

absl::Status WithLineOfMissingColumn(const Plan& plan, const absl::Status& error) {
  std::vector<std::pair<std::string, std::string>> uses = {{"person", plan.person}};
  for (const RowFilter& filter : plan.where) uses.emplace_back("where", filter.column);
  for (size_t i = 0; i < plan.tables.size(); ++i) {
    for (const std::string& name : plan.tables[i].group_by)
      uses.emplace_back("columns." + name, name);
    for (const auto& [key, name] : ValueColumnsOf(plan.tables[i])) {
      uses.emplace_back(Concat("tables.", i, '.', key), name);
    }
  }
  const std::string message(error.message());
  for (const auto& [key, name] : uses) {
    if (message.find(Concat("no column named '", name, '\'')) != std::string::npos) {
      return plan.ErrorAt(key, message);
    }
  }
  return error;
}

}  // namespace optnoise::internal
