#include "optnoise/mechanisms/publication/internal/assembly.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/publication/parts/internal/bounded_part.h"
#include "optnoise/optimizer/workloads/internal/planner.h"

namespace optnoise::internal {
namespace {

// A row's groups in the table's order of columns, and its place in the outputs of the parts.
struct PlacedRow {
  std::vector<std::string> groups;
  size_t place;
};

std::vector<PlacedRow> PublicRows(const Division& division, const TableSources& table) {
  std::vector<PlacedRow> rows = {{{}, 0}};
  for (const size_t column : table.columns) {
    size_t stride = 1;
    for (const size_t other : table.columns) stride *= other > column ? division.SizeOf(other) : 1;
    std::vector<PlacedRow> finer;
    finer.reserve(rows.size() * division.SizeOf(column));
    for (const PlacedRow& row : rows) {
      for (size_t code = 0; code < division.SizeOf(column); ++code) {
        finer.push_back({row.groups, row.place + code * stride});
        finer.back().groups.push_back(division.schema->list(column)->names()[code]);
      }
    }
    rows = std::move(finer);
  }
  return rows;
}

absl::StatusOr<std::vector<PlacedRow>> SelectedRows(const Division& division,
                                                    const TableSources& table,
                                                    const PartRelease& release) {
  const std::vector<size_t>& of_query = division.parts[table.figures[0].output.part].columns;
  RowRules rules = {.row_is_person = true, .person_keys = division.schema->rules().person_keys};
  std::vector<std::vector<std::string>> groups(release.selected.size());
  for (const size_t column : table.columns) {
    rules.group_by.push_back(division.schema->rules().group_by[column]);
    const auto place = std::find(of_query.begin(), of_query.end(), column) - of_query.begin();
    for (size_t row = 0; row < groups.size(); ++row)
      groups[row].push_back(release.selected[row][place]);
  }
  OPTNOISE_ASSIGN_OR_RETURN(const auto schema, RowSchema::Create(std::move(rules)));
  std::vector<PlacedRow> rows;
  for (const size_t row : schema->OutputOrder(groups))
    rows.push_back({std::move(groups[row]), row});
  return rows;
}

Figure FigureAt(const std::vector<PartRelease>& releases, const FigureSource& source,
                size_t place) {
  const Figure& own = releases[source.output.part].outputs[source.output.index][place];
  if (!source.count) return own;
  const Figure& count = releases[source.count->part].outputs[source.count->index][place];
  const double value = own.value + source.centre * count.value;
  const double bar = std::hypot(own.high - own.value, source.centre * (count.high - count.value));
  return {value, value - bar, value + bar,
          own.variance + source.centre * source.centre * count.variance};
}

FigureForecast ForecastOf(const std::vector<PartForecast>& forecasts, const FigureSource& source) {
  FigureForecast own = forecasts[source.output.part].outputs[source.output.index];
  if (!source.name.empty()) own.figure = source.name;
  if (!source.count) return own;
  const FigureForecast& count = forecasts[source.count->part].outputs[source.count->index];
  own.standard_deviation =
      std::hypot(own.standard_deviation, source.centre * count.standard_deviation);
  own.error_bar = std::hypot(own.error_bar, source.centre * count.error_bar);
  return own;
}

// A part's notes do not say which of a publication's tables they are about.
std::string Heading(const Assembly& assembly, size_t part) {
  constexpr size_t kMostNames = 4;
  std::vector<std::string> names;
  for (size_t table = 0; table < assembly.plan.tables.size(); ++table) {
    const std::vector<FigureSource>& figures = assembly.division.tables[table].figures;
    const auto from_part = [part](const FigureSource& figure) {
      return figure.output.part == part;
    };
    if (std::any_of(figures.begin(), figures.end(), from_part))
      names.push_back(assembly.plan.tables[table].name);
  }
  const std::string others =
      names.size() > kMostNames ? Concat(" and ", names.size() - kMostNames, " more") : "";
  names.resize(std::min(names.size(), kMostNames));
  return Concat(absl::StrJoin(names, ", "), others, ": ");
}

// Every figure of every table gets an equal share, and the better of pure and Gaussian noise.
absl::StatusOr<double> CountsUnderEvenSplit(const Assembly& assembly,
                                            const LinearStatistic& counts) {
  int64_t figures = 0;
  for (const TableSources& table : assembly.division.tables) figures += std::ssize(table.figures);
  const Budget& budget = assembly.plan.budget;
  const double share =
      static_cast<double>(counts.workload.tables.size()) / static_cast<double>(figures);
  OPTNOISE_ASSIGN_OR_RETURN(const double mu_squared, MuSquaredWithin(budget));
  double loss = kInfinity;
  if (mu_squared > 0)
    loss = LossOfEvenSplit(counts.workload, WorkloadNoise::kGaussian, mu_squared * share);
  if (!budget.is_gaussian()) {
    const auto noise = counts.many_rows ? WorkloadNoise::kLaplace : WorkloadNoise::kGeometric;
    loss = std::min(loss, LossOfEvenSplit(counts.workload, noise, budget.EpsilonDown() * share));
  }
  return loss * std::pow(counts.person_limit.value_or(1), 2);
}

}  // namespace

std::vector<std::string> Assembly::FigureNames(size_t table) const {
  std::vector<std::string> names;
  for (const FigureSource& source : division.tables[table].figures) {
    names.push_back(source.name.empty() ? parts[source.output.part]->FigureName(source.output.index)
                                        : source.name);
  }
  return names;
}

absl::StatusOr<PublishedTables> Assembly::Tables(const std::vector<PartRelease>& releases) const {
  PublishedTables published;
  for (size_t index = 0; index < plan.tables.size(); ++index) {
    const TableSources& sources = division.tables[index];
    OPTNOISE_ASSIGN_OR_RETURN(
        std::vector<PlacedRow> rows,
        sources.is_public
            ? PublicRows(division, sources)
            : SelectedRows(division, sources, releases[sources.figures[0].output.part]));
    PublishedTable table = {
        plan.tables[index].name, plan.tables[index].group_by, FigureNames(index), {}};
    table.rows.reserve(rows.size());
    for (PlacedRow& placed : rows) {
      ReleasedRow& row = table.rows.emplace_back();
      if (!placed.groups.empty()) row.group = placed.groups[0];
      row.groups = std::move(placed.groups);
      for (const FigureSource& source : sources.figures) {
        Figure& figure = row.figures.emplace_back(FigureAt(releases, source, placed.place));
        if (!plan.intervals) figure = {figure.value, -kInfinity, kInfinity, figure.variance};
      }
    }
    published.tables.push_back(std::move(table));
  }
  for (size_t part = 0; part < releases.size(); ++part) {
    const PartRelease& release = releases[part];
    published.limits.insert(published.limits.end(), release.limits.begin(), release.limits.end());
    published.bounds.insert(published.bounds.end(), release.bounds.begin(), release.bounds.end());
    for (const std::string& note : release.notes)
      published.notes.push_back(Heading(*this, part) + note);
  }
  return published;
}

absl::StatusOr<PublicationForecast> Assembly::Forecast() const {
  PublicationForecast forecast;
  std::vector<PartForecast> of_parts(parts.size());
  for (size_t part = 0; part < parts.size(); ++part) {
    OPTNOISE_ASSIGN_OR_RETURN(of_parts[part], parts[part]->Forecast());
    for (const std::string& note : of_parts[part].notes)
      forecast.notes.push_back(Heading(*this, part) + note);
  }
  double loss = 0;
  double weight = 0;
  size_t counted_tables = 0;
  for (size_t index = 0; index < plan.tables.size(); ++index) {
    const TableSources& sources = division.tables[index];
    TableForecast& table = forecast.tables.emplace_back(TableForecast{plan.tables[index].name});
    if (sources.is_public) {
      const auto times = [this](size_t cells, size_t column) {
        return cells * division.SizeOf(column);
      };
      table.cells =
          std::accumulate(sources.columns.begin(), sources.columns.end(), size_t{1}, times);
    }
    for (const FigureSource& source : sources.figures) {
      const FigureForecast& figure = table.figures.emplace_back(ForecastOf(of_parts, source));
      if (figure.figure == "count" || figure.figure == "people") {
        table.variance = figure.standard_deviation * figure.standard_deviation;
      }
    }
    if (!table.variance) continue;
    ++counted_tables;
    loss += plan.tables[index].weight * *table.variance;
    weight += plan.tables[index].weight;
  }
  if (counted_tables > 0) forecast.loss = loss / weight;
  for (size_t part = 0; part < parts.size(); ++part) {
    const PartRequest& request = division.parts[part];
    if (request.kind == PartRequest::Kind::kBounded && !request.statistic.input &&
        request.statistic.workload.tables.size() == counted_tables) {
      OPTNOISE_ASSIGN_OR_RETURN(forecast.loss_of_even_split,
                                CountsUnderEvenSplit(*this, request.statistic));
      forecast.lower_bound = of_parts[part].lower_bound;
    }
  }
  return forecast;
}

}  // namespace optnoise::internal
