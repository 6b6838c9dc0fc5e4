#include "optnoise/mechanisms/publication/parts/internal/marginal_noise.h"

#include <algorithm>
#include <cmath>

#include "optnoise/lib/noise/internal/scalar/gaussian.h"
#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/sampling/internal/sampler.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/additive/mechanism.h"
#include "optnoise/mechanisms/publication/parts/internal/cells.h"
#include "optnoise/optimizer/workloads/internal/planner.h"

namespace optnoise::internal {
namespace {

ExactValue Exactly(absl::int128 value) {
  return Rational(BigInt(absl::Int128High64(value)) * (BigInt(1) << 64) + absl::Int128Low64(value));
}

absl::StatusOr<std::vector<double>> AddGaussianNoise(const std::vector<absl::int128>& values,
                                                     const std::vector<double>& deviations,
                                                     double bound) {
  const Grid unit_grid = Grid::ForReals(1);
  std::vector<Placement> placements;
  std::vector<ExactValue> exact;
  for (size_t i = 0; i < values.size(); ++i) {
    const double deviation = MultiplyUp(deviations[i], bound);
    const Grid grid = Grid::ForReals(deviation);
    placements.push_back({grid, std::ldexp(deviation, unit_grid.exponent - grid.exponent)});
    exact.push_back(Exactly(values[i]));
  }
  std::vector<double> noisy(values.size());
  const Sampler sampler(GaussianNoise(1).InCells(unit_grid), std::move(placements));
  OPTNOISE_RETURN_IF_ERROR(sampler.AddNoise(exact, absl::MakeSpan(noisy)));
  return noisy;
}

// For the values of one histogram.
absl::StatusOr<std::vector<double>> AddPureNoise(const std::vector<absl::int128>& values,
                                                 WorkloadNoise noise, const Request& request) {
  if (noise == WorkloadNoise::kGeometric) {
    OPTNOISE_ASSIGN_OR_RETURN(const Mechanism<int64_t> geometric, MakeLaplace<int64_t>(request));
    std::vector<int64_t> counts(values.begin(), values.end());
    OPTNOISE_RETURN_IF_ERROR(geometric.AddNoise(absl::MakeSpan(counts)));
    return std::vector<double>(counts.begin(), counts.end());
  }
  OPTNOISE_ASSIGN_OR_RETURN(
      const Mechanism<double> mechanism,
      MakeMechanism(noise == WorkloadNoise::kLaplace ? Family::kLaplace : Family::kPlainStaircase,
                    request));
  std::vector<ExactValue> exact(values.size());
  std::transform(values.begin(), values.end(), exact.begin(), Exactly);
  std::vector<double> noisy(values.size());
  OPTNOISE_RETURN_IF_ERROR(mechanism.AddNoise(exact, absl::MakeSpan(noisy)));
  return noisy;
}

}  // namespace

std::vector<absl::int128> InBases(const WorkloadDesign& design, ColumnSet columns,
                                  std::vector<absl::int128> cells) {
  Cells<absl::int128> table = {{}, std::move(cells)};
  for (const size_t column : ColumnsOf(columns))
    table.shape.push_back(design.bases[column]->size());
  size_t axis = 0;
  for (const size_t column : ColumnsOf(columns)) {
    const Basis& basis = *design.bases[column];
    table = table.Along(axis++, basis.rows(), [&](auto from, auto to) { basis.Measure(from, to); });
  }
  return std::move(table.values);
}

std::vector<double> GaussianDeviations(const WorkloadDesign& design, const Marginal& marginal) {
  std::vector<double> variances = {DivideUp(1, marginal.precision)};
  for (const size_t column : ColumnsOf(marginal.columns)) {
    const Basis& basis = *design.bases[column];
    std::vector<double> finer;
    for (const double variance : variances) {
      for (size_t row = 0; row < basis.rows(); ++row) {
        finer.push_back(MultiplyUp(variance, basis.RowVariance(row)));
      }
    }
    variances = std::move(finer);
  }
  std::transform(variances.begin(), variances.end(), variances.begin(), SqrtUp);
  return variances;
}

std::vector<size_t> HistogramOfEachValue(const WorkloadDesign& design, ColumnSet columns) {
  std::vector<size_t> histograms = {0};
  for (const size_t column : ColumnsOf(columns)) {
    const Basis& basis = *design.bases[column];
    const std::vector<Basis::Level>& levels = basis.levels();
    std::vector<size_t> finer;
    for (const size_t histogram : histograms) {
      for (size_t level = 0; level < levels.size(); ++level) {
        finer.insert(finer.end(), basis.RowsOf(levels[level]), histogram * levels.size() + level);
      }
    }
    histograms = std::move(finer);
  }
  return histograms;
}

absl::StatusOr<std::vector<double>> MeasureMarginal(const WorkloadDesign& design,
                                                    const Marginal& marginal, int64_t bound,
                                                    std::vector<absl::int128> cells) {
  const std::vector<absl::int128> values = InBases(design, marginal.columns, std::move(cells));
  const auto most_move = static_cast<double>(bound);
  if (design.noise == WorkloadNoise::kGaussian) {
    return AddGaussianNoise(values, GaussianDeviations(design, marginal), most_move);
  }
  const std::vector<double> epsilons = HistogramEpsilons(design, marginal);
  const std::vector<size_t> histograms = HistogramOfEachValue(design, marginal.columns);
  std::vector<std::vector<absl::int128>> exact(epsilons.size());
  for (size_t i = 0; i < values.size(); ++i) exact[histograms[i]].push_back(values[i]);
  std::vector<std::vector<double>> noisy(epsilons.size());
  for (size_t i = 0; i < epsilons.size(); ++i) {
    const Request request = {.epsilon = epsilons[i],
                             .sensitivity = design.noise == WorkloadNoise::kLaplace
                                                ? Sensitivity::L1(most_move)
                                                : Sensitivity::OneValue(most_move)};
    OPTNOISE_ASSIGN_OR_RETURN(noisy[i], AddPureNoise(exact[i], design.noise, request));
  }
  std::vector<size_t> taken(epsilons.size());
  std::vector<double> measured;
  measured.reserve(values.size());
  for (const size_t histogram : histograms)
    measured.push_back(noisy[histogram][taken[histogram]++]);
  return measured;
}

Guarantee GuaranteeOf(const WorkloadDesign& design) {
  const double price = ToDouble(DesignPrice(design), Rounding::kUp);
  return design.noise == WorkloadNoise::kGaussian ? Guarantee::Gaussian(SqrtUp(price))
                                                  : Guarantee::Dp(price);
}

// Under pure noise an error is a weighted sum of draws. Relative to its deviation, a sum is no
// wider at 95% than the smooth bound on one draw at the greatest epsilon, whose tail past x is
// under 2 e^(-epsilon x) / (1 + e^-epsilon). That is tested by draws, not proved. Chebyshev's
// inequality caps it.
double DeviationsInInterval(const WorkloadDesign& design) {
  if (design.noise == WorkloadNoise::kGaussian) return 1.959964;
  if (design.noise == WorkloadNoise::kLaplace) return std::log(20) / std::sqrt(2);
  double epsilon = 0;
  for (const Marginal& marginal : design.marginals) {
    for (const double each : HistogramEpsilons(design, marginal)) epsilon = std::max(epsilon, each);
  }
  const double width = std::log(40 / (1 + std::exp(-epsilon))) / epsilon;
  return std::min(std::sqrt(20),
                  width * std::sqrt(PrecisionFor(WorkloadNoise::kGeometric, epsilon)));
}

}  // namespace optnoise::internal
