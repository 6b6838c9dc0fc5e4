#include "optnoise/mechanisms/publication/parts/internal/least_squares.h"

#include <numeric>

namespace optnoise::internal {
namespace {

void SumLine(absl::Span<const double> line, absl::Span<double> sum) {
  sum[0] = std::accumulate(line.begin(), line.end(), 0.0);
}

}  // namespace

LeastSquares::LeastSquares(const Workload& workload, const WorkloadDesign& design,
                           const std::vector<std::vector<double>>& measured)
    : workload_(workload), design_(design) {
  for (const auto& [residual, weight] : ResidualWeights(workload, design)) {
    residuals_[residual].resize(static_cast<size_t>(workload.Cells(residual)));
  }
  for (size_t i = 0; i < measured.size(); ++i) {
    const std::vector<size_t> columns = ColumnsOf(design.marginals[i].columns);
    Cells<double> cells = {{}, measured[i]};
    for (const size_t column : columns) cells.shape.push_back(design.bases[column]->rows());
    for (size_t axis = 0; axis < columns.size(); ++axis) {
      const Basis& basis = *design.bases[columns[axis]];
      cells =
          cells.Along(axis, basis.size(), [&](auto from, auto to) { basis.Estimate(from, to); });
    }
    AddResiduals(design.marginals[i], cells, 0, 0);
  }
}

// The axes before `axis` are centred if they are in `kept`, and else summed. Each marginal's
// estimate of a residual counts in proportion to its precision.
void LeastSquares::AddResiduals(const Marginal& marginal, const Cells<double>& cells,
                                ColumnSet kept, size_t axis) {
  if (axis == cells.shape.size()) {
    const double trust = marginal.precision * design_.Information(marginal.columns, kept) /
                         design_.ResidualPrecision(kept);
    std::vector<double>& residual = residuals_.at(kept);
    for (size_t i = 0; i < residual.size(); ++i) residual[i] += trust * cells.values[i];
    return;
  }
  const size_t column = ColumnsOf(marginal.columns)[axis];
  const std::vector<ErrorSplit>& spread = design_.bases[column]->errors().single;
  const auto centre = [&](auto from, auto to) {
    const double total = std::accumulate(from.begin(), from.end(), 0.0);
    for (size_t i = 0; i < to.size(); ++i) to[i] = from[i] - spread[i].share_of_total * total;
  };
  if (!Has(design_.centred, column))
    AddResiduals(marginal, cells.Along(axis, 1, SumLine), kept, axis + 1);
  if (residuals_.contains(kept | Only(column))) {
    AddResiduals(marginal, cells.Along(axis, spread.size(), centre), kept | Only(column), axis + 1);
  }
}

// The sum of the residuals that have `kept` of the axes before `axis`, spread over the later ones.
Cells<double> LeastSquares::Rebuild(const Workload::Table& table, ColumnSet kept,
                                    size_t axis) const {
  const std::vector<size_t> columns = ColumnsOf(table.columns);
  if (axis == columns.size()) {
    Cells<double> cells = {{}, residuals_.at(kept)};
    for (const size_t column : columns) {
      cells.shape.push_back(Has(kept, column) ? design_.bases[column]->size() : 1);
    }
    return cells;
  }
  const std::vector<ErrorSplit>& spread = design_.bases[columns[axis]]->errors().single;
  Cells<double> cells =
      Rebuild(table, kept, axis + 1).Along(axis, spread.size(), [&](auto total, auto to) {
        for (size_t i = 0; i < to.size(); ++i) to[i] = spread[i].share_of_total * total[0];
      });
  const Cells<double> residual = Rebuild(table, kept | Only(columns[axis]), axis + 1);
  for (size_t i = 0; i < cells.values.size(); ++i) cells.values[i] += residual.values[i];
  return cells;
}

std::vector<double> LeastSquares::Table(const Workload::Table& table) const {
  return SumsOf(workload_, table.columns, Rebuild(table, 0, 0).values, table);
}

std::vector<double> SumsOf(const Workload& workload, ColumnSet columns, std::vector<double> cells,
                           const Workload::Table& table) {
  Cells<double> sums = {{}, std::move(cells)};
  const std::vector<size_t> axes = ColumnsOf(columns);
  for (const size_t column : axes) sums.shape.push_back(workload.sizes[column]);
  const auto run = [](auto from, auto to) {
    std::partial_sum(from.begin(), from.end(), to.begin());
  };
  for (size_t axis = 0; axis < axes.size(); ++axis) {
    if (!Has(table.columns, axes[axis])) sums = sums.Along(axis, 1, SumLine);
    if (table.running == axes[axis]) sums = sums.Along(axis, sums.shape[axis], run);
  }
  return std::move(sums.values);
}

}  // namespace optnoise::internal
