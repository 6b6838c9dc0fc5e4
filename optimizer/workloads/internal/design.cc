#include "optnoise/optimizer/workloads/internal/design.h"

#include <map>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/support/status.h"

namespace optnoise::internal {
namespace {

// The variances of the cells by `rest`, from the residuals that add only some of `rest` to `kept`.
std::vector<double> VariancesBy(const WorkloadDesign& design, const Workload::Table& table,
                                ColumnSet kept, ColumnSet rest) {
  if (rest == 0) return {1 / design.ResidualPrecision(kept)};
  const size_t column = std::countr_zero(rest);
  const std::vector<double> of_total = VariancesBy(design, table, kept, rest & ~Only(column));
  const std::vector<double> of_residual =
      VariancesBy(design, table, kept | Only(column), rest & ~Only(column));
  std::vector<double> variances;
  for (const ErrorSplit& split : design.bases[column]->errors().Of(table.running == column)) {
    for (size_t i = 0; i < of_total.size(); ++i) {
      variances.push_back(split.share_of_total * split.share_of_total * of_total[i] +
                          split.residual_variance * of_residual[i]);
    }
  }
  return variances;
}

// What each residual's variance adds to the mean variance of the table.
std::vector<std::pair<ColumnSet, double>> TermsOf(const WorkloadDesign& design,
                                                  const Workload::Table& table) {
  std::vector<std::pair<ColumnSet, double>> terms = {{0, 1}};
  for (const size_t column : ColumnsOf(table.columns)) {
    const ErrorSplit mean = design.bases[column]->errors().MeanSquares(table.running == column);
    for (size_t i = 0, count = terms.size(); i < count; ++i) {
      terms.emplace_back(terms[i].first | Only(column), terms[i].second * mean.residual_variance);
      terms[i].second *= mean.share_of_total;
    }
  }
  return terms;
}

}  // namespace

double WorkloadDesign::Information(ColumnSet marginal, ColumnSet residual) const {
  ColumnSet summed = marginal & ~residual;
  if (!Within(residual, marginal) || (summed & centred) != 0) return 0;
  double variance = 1;
  for (; summed != 0; summed &= summed - 1) {
    variance *= bases[std::countr_zero(summed)]->errors().total_variance;
  }
  return 1 / variance;
}

double WorkloadDesign::ResidualPrecision(ColumnSet residual) const {
  double precision = 0;
  for (const Marginal& marginal : marginals) {
    precision += marginal.precision * Information(marginal.columns, residual);
  }
  return precision;
}

std::vector<double> WorkloadDesign::HistogramPrecisions(ColumnSet marginal) const {
  std::vector<double> precisions = {1};
  for (const size_t column : ColumnsOf(marginal)) {
    std::vector<double> finer;
    for (const double precision : precisions) {
      for (const Basis::Level& level : bases[column]->levels()) {
        finer.push_back(precision * level.precision);
      }
    }
    precisions = std::move(finer);
  }
  return precisions;
}

// A column of a Kronecker product is the product of columns, and so is its length.
double WorkloadDesign::SquaredSensitivity(ColumnSet marginal) const {
  double product = 1;
  for (const size_t column : ColumnsOf(marginal)) {
    product = MultiplyUp(product, bases[column]->SquaredSensitivity());
  }
  return product;
}

std::string WorkloadDesign::MarginalsAsText() const {
  std::string text;
  for (const Marginal& marginal : marginals) text += Concat(marginal.columns, ' ');
  for (const auto& basis : bases) {
    for (const Basis::Level& level : basis->levels()) text += Concat(level.block, ',');
    text += '/';
  }
  return text;
}

std::vector<double> WorkloadDesign::CellVariances(const Workload::Table& table) const {
  return VariancesBy(*this, table, 0, table.columns);
}

double WorkloadDesign::MeanVariance(const Workload::Table& table) const {
  double variance = 0;
  for (const auto& [residual, weight] : TermsOf(*this, table)) {
    variance += weight / ResidualPrecision(residual);
  }
  return variance;
}

double WorkloadDesign::Loss(const Workload& workload) const {
  double loss = 0;
  for (const auto& [residual, weight] : ResidualWeights(workload, *this)) {
    loss += weight / ResidualPrecision(residual);
  }
  return loss;
}

std::vector<std::pair<ColumnSet, double>> ResidualWeights(const Workload& workload,
                                                          const WorkloadDesign& design) {
  std::map<ColumnSet, double> weights;
  const double total_weight = workload.TotalWeight();
  for (const Workload::Table& table : workload.tables) {
    for (const auto& [residual, weight] : TermsOf(design, table)) {
      weights[residual] += weight * table.weight / total_weight;
    }
  }
  return {weights.begin(), weights.end()};
}

}  // namespace optnoise::internal
