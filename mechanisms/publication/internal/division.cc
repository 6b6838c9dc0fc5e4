#include "optnoise/mechanisms/publication/internal/division.h"

#include <algorithm>
#include <cmath>

#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/publication/internal/plan_checks.h"

namespace optnoise::internal {
namespace {

// Appends the item unless `same` finds it.
template <class T, class Same>
size_t PlaceOf(std::vector<T>& items, const T& item, Same same) {
  const size_t place = std::find_if(items.begin(), items.end(), same) - items.begin();
  if (place == items.size()) items.push_back(item);
  return place;
}

template <class T>
size_t PlaceOf(std::vector<T>& items, const T& item) {
  return PlaceOf(items, item, [&item](const T& other) { return other == item; });
}

class Divider {
 public:
  explicit Divider(const PublicationPlan& plan) : plan_(plan) {}

  absl::StatusOr<Division> Divide() {
    OPTNOISE_RETURN_IF_ERROR(FindColumns());
    // A query's figures have their places only once it has been asked for all of them.
    for (size_t table = 0; table < plan_.tables.size(); ++table) AskQuery(table);
    for (size_t table = 0; table < plan_.tables.size(); ++table) {
      AskLinearParts(table);
      std::vector<FigureSource> others = AskQuery(table);
      std::vector<FigureSource>& figures = division_.tables[table].figures;
      // People come first, and a table that is public has its other linear figures next.
      const bool people_first =
          !others.empty() && plan_.tables[table].people && !plan_.row_is_person;
      figures.insert(figures.end(), others.begin() + (people_first ? 1 : 0), others.end());
      if (people_first) figures.insert(figures.begin(), others[0]);
      for (const FigureSource& figure : figures) {
        division_.parts[figure.output.part].weight += plan_.tables[table].weight;
      }
    }
    for (size_t part = 0; part < division_.parts.size(); ++part) Centre(part);
    return std::move(division_);
  }

 private:
  absl::Status FindColumns() {
    RowRules rules = {.person = plan_.person,
                      .row_is_person = plan_.row_is_person,
                      .person_keys = plan_.person_keys,
                      .where = plan_.where,
                      .bad_cells = plan_.bad_cells,
                      .totals_are_rows = plan_.totals_are_rows,
                      .has_cells = false};
    std::vector<std::string> names;
    for (const PlanTable& table : plan_.tables) {
      TableSources& sources = division_.tables.emplace_back();
      for (const std::string& name : table.group_by) {
        sources.columns.push_back(PlaceOf(names, name));
        sources.is_public = sources.is_public && IsPublic(*FindColumn(plan_, name));
      }
      for (const auto& [key, name] : ValueColumnsOf(table)) PlaceOf(value_columns_, name);
    }
    for (const std::string& name : names) {
      const PlanColumn& column = *FindColumn(plan_, name);
      rules.group_by.push_back({name, column.values, column.bins});
    }
    rules.value_columns = value_columns_;
    absl::StatusOr<std::shared_ptr<const RowSchema>> schema = RowSchema::Create(std::move(rules));
    if (!schema.ok()) return plan_.ErrorAt("person", Concat(schema.status().message()));
    division_.schema = *std::move(schema);
    return absl::OkStatus();
  }

  PlanColumn Described(const std::string& name) const {
    const PlanColumn* column = FindColumn(plan_, name);
    if (column == nullptr) return {name};
    return {.name = name, .bounds = column->bounds, .total_per_person = column->total_per_person};
  }

  BoundedColumn Bounded(const std::string& name) const {
    const auto [low, high] = Described(name).bounds.value_or(std::pair(0.0, 0.0));
    return {name, low, high};
  }

  PartRequest LinearRequest(const std::string& summed) {
    PartRequest request = {.kind = PartRequest::Kind::kScaled};
    LinearStatistic& statistic = request.statistic;
    for (size_t column = 0; column < division_.schema->rules().group_by.size(); ++column) {
      statistic.workload.sizes.push_back(division_.schema->list(column) ? division_.SizeOf(column)
                                                                        : 1);
    }
    statistic.figure = summed.empty() ? "count" : "sum_" + summed;
    statistic.many_rows = !plan_.row_is_person;
    const PlanColumn column = Described(summed);
    if (!summed.empty()) statistic.input = PlaceOf(value_columns_, summed);
    if (!summed.empty()) statistic.most_rows = plan_.rows_per_person;
    if (column.bounds) std::tie(statistic.low, statistic.high) = *column.bounds;
    const double most_of_row = summed.empty() ? 1 : statistic.MostSummand();
    const int64_t rows = plan_.row_is_person ? 1 : plan_.rows_per_person.value_or(0);
    double limit = column.total_per_person.value_or(kInfinity);
    if (rows > 0) limit = std::min(limit, static_cast<double>(rows) * most_of_row);
    if (!std::isfinite(limit)) return request;
    request.kind = PartRequest::Kind::kBounded;
    statistic.person_limit = limit;
    if (plan_.row_is_person) {
      statistic.low = std::clamp(statistic.low, -limit, limit);
      statistic.high = std::clamp(statistic.high, -limit, limit);
    }
    return request;
  }

  // `summed` is empty for the count.
  FigureSource::Output AskLinearPart(size_t table, const std::string& summed) {
    PartRequest request = LinearRequest(summed);
    request.first_table = table;
    const size_t part = PlaceOf(division_.parts, request, [&](const PartRequest& other) {
      return other.statistic.figure == request.statistic.figure;
    });
    Workload& workload = division_.parts[part].statistic.workload;
    const PlanTable& asked = plan_.tables[table];
    Workload::Table& added = workload.tables.emplace_back(Workload::Table{.weight = asked.weight});
    for (size_t i = 0; i < asked.group_by.size(); ++i) {
      const size_t column = division_.tables[table].columns[i];
      if (workload.sizes[column] == 1) continue;
      added.columns |= Only(column);
      if (asked.group_by[i] == asked.running) added.running = column;
    }
    return {part, workload.tables.size() - 1};
  }

  void AskLinearParts(size_t table) {
    const PlanTable& asked = plan_.tables[table];
    TableSources& sources = division_.tables[table];
    if (!sources.is_public) return;
    const bool people = asked.people && plan_.row_is_person;
    std::optional<FigureSource::Output> count;
    if (people || asked.count) {
      count = AskLinearPart(table, "");
      if (people) sources.figures.push_back({*count, "people"});
      if (asked.count) sources.figures.push_back({*count});
    }
    for (const std::string& summed : asked.sum) {
      sources.figures.push_back({.output = AskLinearPart(table, summed), .count = count});
    }
  }

  size_t QueryFor(size_t table) {
    const TableSources& sources = division_.tables[table];
    PartRequest request = {
        .columns = sources.columns, .selects_groups = !sources.is_public, .first_table = table};
    std::sort(request.columns.begin(), request.columns.end());
    const size_t known = division_.parts.size();
    const size_t part = PlaceOf(division_.parts, request, [&](const PartRequest& other) {
      return other.kind == PartRequest::Kind::kQuery && other.columns == request.columns;
    });
    if (part < known) return part;
    QuerySpec& spec = division_.parts[part].query;
    spec.person = plan_.person;
    spec.row_is_person = plan_.row_is_person;
    spec.person_keys = plan_.person_keys;
    spec.rows_per_person = plan_.rows_per_person;
    spec.intervals = plan_.intervals;
    for (const size_t column : request.columns) {
      spec.group_by.push_back(division_.schema->rules().group_by[column]);
    }
    return part;
  }

  // Asks for the figures that no linear part gives. Their order is that of Query::figure_names().
  std::vector<FigureSource> AskQuery(size_t table) {
    const PlanTable& asked = plan_.tables[table];
    const bool selects = !division_.tables[table].is_public;
    const bool people = asked.people && (selects || !plan_.row_is_person);
    if (!selects && !people && ValueColumnsOf(asked).size() == asked.sum.size()) return {};
    const size_t part = QueryFor(table);
    QuerySpec& spec = division_.parts[part].query;
    std::vector<FigureSource> figures;
    size_t before = 0;
    const auto ask_flag = [&](bool wanted, bool& flag) {
      if (wanted) figures.push_back({{part, before}});
      flag = flag || wanted;
      before += flag ? 1 : 0;
    };
    const auto ask_columns = [&](const std::vector<std::string>& wanted,
                                 std::vector<BoundedColumn>& all) {
      for (const std::string& name : wanted)
        figures.push_back({{part, before + PlaceOf(all, Bounded(name))}});
      before += all.size();
    };
    ask_flag(people, spec.people);
    ask_flag(asked.count && selects, spec.count);
    ask_columns(selects ? asked.sum : std::vector<std::string>(), spec.sums);
    ask_columns(asked.mean, spec.means);
    ask_columns(asked.median, spec.medians);
    for (const PlanTable::Quantile& wanted : asked.quantile) {
      const auto same = [&](const ColumnQuantile& other) {
        return other.rank == wanted.rank && other.of.column == wanted.column;
      };
      const ColumnQuantile quantile = {wanted.rank, Bounded(wanted.column)};
      figures.push_back({{part, before + PlaceOf(spec.quantiles, quantile, same)}});
    }
    before += spec.quantiles.size();
    ask_columns(asked.variance, spec.variances);
    ask_columns(asked.stddev, spec.stddevs);
    spec.totals_per_person.clear();
    for (const BoundedColumn& sum : spec.sums) {
      if (const std::optional<double> limit = Described(sum.column).total_per_person) {
        spec.totals_per_person.push_back({sum.column, *limit});
      }
    }
    division_.parts[part].measurements = before + (selects && !spec.people ? 1 : 0);
    return figures;
  }

  // If every table of a sum has the count too, the middle of a row's range can be left to the
  // count. For values from 0 up, that halves the variance.
  void Centre(size_t part) {
    PartRequest& request = division_.parts[part];
    std::vector<FigureSource*> sums;
    for (TableSources& table : division_.tables) {
      for (FigureSource& figure : table.figures) {
        if (figure.output.part == part) sums.push_back(&figure);
      }
    }
    const auto has_count = [](const FigureSource* sum) { return sum->count.has_value(); };
    if (request.kind != PartRequest::Kind::kBounded || !plan_.row_is_person ||
        !std::all_of(sums.begin(), sums.end(), has_count)) {
      for (FigureSource* sum : sums) sum->count.reset();
      return;
    }
    LinearStatistic& statistic = request.statistic;
    const double uncentred = statistic.MostSummand();
    statistic.centre = (std::min(statistic.low, 0.0) + std::max(statistic.high, 0.0)) / 2;
    for (FigureSource* sum : sums) sum->centre = statistic.centre;
    division_.parts[sums[0]->count.value_or(sums[0]->output).part].weight +=
        request.weight * std::pow(statistic.centre / uncentred, 2);
    request.weight *= std::pow(statistic.MostSummand() / uncentred, 2);
  }

  const PublicationPlan& plan_;
  std::vector<std::string> value_columns_;
  Division division_;
};

}  // namespace

absl::StatusOr<Division> Division::Of(const PublicationPlan& plan) {
  return Divider(plan).Divide();
}

}  // namespace optnoise::internal
