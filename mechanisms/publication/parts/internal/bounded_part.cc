#include "optnoise/mechanisms/publication/parts/internal/bounded_part.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "optnoise/lib/privacy/gaussian.h"
#include "optnoise/lib/privacy/parameters.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/publication/parts/internal/least_squares.h"
#include "optnoise/mechanisms/publication/parts/internal/marginal_noise.h"
#include "optnoise/mechanisms/publication/parts/internal/person_rows.h"
#include "optnoise/mechanisms/scaling/internal/bytes.h"
#include "optnoise/mechanisms/scaling/internal/size_class.h"
#include "optnoise/optimizer/workloads/internal/planner.h"

namespace optnoise::internal {
namespace {

// Amounts are whole numbers of a unit, of which a person's limit has 2^29 to 2^30. With fewer than
// 2^36 people, a total times an entry of a basis stays within 128 bits.
struct Units {
  explicit Units(const LinearStatistic& statistic) {
    if (!statistic.input && !statistic.many_rows) return;
    const double limit =
        statistic.many_rows ? statistic.person_limit.value_or(1) : statistic.MostSummand();
    unit = std::ldexp(1.0, std::ilogb(limit) - 29);
    most = std::llround(std::ceil(limit / unit));
  }

  double unit = 1;
  int64_t most = 1;
};

struct MarginalTotals final : PartTotals {
  MarginalTotals(const Workload& workload, const WorkloadDesign& design) {
    for (const Marginal& marginal : design.marginals) {
      marginals.emplace_back(static_cast<size_t>(workload.Cells(marginal.columns)));
    }
  }

  absl::Status Merge(PartTotals& other) override {
    const auto& others = static_cast<MarginalTotals&>(other).marginals;
    for (size_t m = 0; m < marginals.size(); ++m) {
      for (size_t i = 0; i < marginals[m].size(); ++i) marginals[m][i] += others[m][i];
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::string> Encode() const override {
    ByteWriter bytes;
    for (const std::vector<absl::int128>& cells : marginals) {
      for (const absl::int128 total : cells) bytes.Wide(total);
    }
    return std::move(bytes.bytes);
  }

  std::vector<std::vector<absl::int128>> marginals;
};

// For rows that are each a person.
class OneRowReader final : public PartReader {
 public:
  OneRowReader(const LinearStatistic& statistic, const WorkloadDesign& design)
      : statistic_(statistic),
        design_(design),
        totals_(std::make_unique<MarginalTotals>(statistic.workload, design)) {}

  void Add(const KeyedBatch& batch) override {
    summands_.assign(batch.rows, 1);
    if (statistic_.input) {
      const Units units(statistic_);
      const absl::Span<const double> values = batch.values[*statistic_.input];
      for (size_t row = 0; row < batch.rows; ++row) {
        const int64_t whole = std::llround(statistic_.Summand(values[row]) / units.unit);
        summands_[row] = std::clamp(whole, -units.most, units.most);
      }
    }
    for (size_t m = 0; m < design_.marginals.size(); ++m) {
      cells_.assign(batch.rows, 0);
      for (const size_t column : ColumnsOf(design_.marginals[m].columns)) {
        const auto size = static_cast<uint32_t>(statistic_.workload.sizes[column]);
        const absl::Span<const uint32_t> codes = batch.codes[column];
        for (size_t row = 0; row < batch.rows; ++row) cells_[row] = cells_[row] * size + codes[row];
      }
      std::vector<absl::int128>& totals = totals_->marginals[m];
      for (size_t row = 0; row < batch.rows; ++row) totals[cells_[row]] += summands_[row];
    }
  }

  absl::StatusOr<std::unique_ptr<PartTotals>> Finish() override { return std::move(totals_); }

 private:
  const LinearStatistic& statistic_;
  const WorkloadDesign& design_;
  std::unique_ptr<MarginalTotals> totals_;
  std::vector<int64_t> summands_;
  std::vector<uint32_t> cells_;
};

// Scales each person once, over the cells of the full cross that they are in, so that every
// marginal is of the same scaled people.
class ManyRowsReader final : public PartReader {
 public:
  ManyRowsReader(const LinearStatistic& statistic, const WorkloadDesign& design)
      : statistic_(statistic), design_(design), rows_(statistic) {}

  void Add(const KeyedBatch& batch) override { rows_.Add(batch); }

  absl::StatusOr<std::unique_ptr<PartTotals>> Finish() override {
    auto totals = std::make_unique<MarginalTotals>(statistic_.workload, design_);
    const double limit = statistic_.person_limit.value_or(1);
    const auto fine_per_unit = std::llround(Units(statistic_).unit / UnitOfSize(limit));
    std::vector<std::vector<size_t>> columns;
    columns.reserve(design_.marginals.size());
    for (const Marginal& marginal : design_.marginals)
      columns.push_back(ColumnsOf(marginal.columns));
    std::vector<CellAmount> person;
    const absl::Status taken = rows_.TakePeople([&](const PersonRows::Person& rows) {
      rows.ByFinestCell(person);
      Tally scaled;
      AddWithinLimit(person, limit, scaled);
      for (const CellAmount& cell : person) {
        const int64_t units = static_cast<int64_t>(scaled.At(cell.cell)) / fine_per_unit;
        for (size_t m = 0; m < columns.size(); ++m) {
          size_t place = 0;
          for (const size_t column : columns[m]) {
            place = place * statistic_.workload.sizes[column] + rows.CodesOf(column)[cell.cell];
          }
          totals->marginals[m][place] += units;
        }
      }
    });
    OPTNOISE_RETURN_IF_ERROR(taken);
    return totals;
  }

 private:
  const LinearStatistic& statistic_;
  const WorkloadDesign& design_;
  PersonRows rows_;
};

class BoundedPart final : public Part {
 public:
  BoundedPart(LinearStatistic statistic, Budget budget, WorkloadDesign design)
      : statistic_(std::move(statistic)),
        units_(statistic_),
        cost_(std::move(budget)),
        design_(std::move(design)),
        guarantee_(GuaranteeOf(design_)),
        deviations_in_interval_(DeviationsInInterval(design_)) {
    if (design_.noise != WorkloadNoise::kGaussian || cost_.is_gaussian()) cost_.delta = 0;
  }

  Budget cost() const override { return cost_; }
  Guarantee guarantee() const override { return guarantee_; }
  std::string mechanism() const override { return NoiseName() + " marginals"; }
  std::string layout() const override { return design_.MarginalsAsText(); }
  std::string FigureName(size_t) const override { return statistic_.figure; }

  absl::StatusOr<PartForecast> Forecast() const override {
    PartForecast forecast;
    for (const Workload::Table& table : statistic_.workload.tables) {
      const double deviation = Bound() * std::sqrt(design_.MeanVariance(table));
      forecast.outputs.push_back(
          {statistic_.figure, NoiseName(), deviation, deviations_in_interval_ * deviation});
    }
    if (design_.noise == WorkloadNoise::kGaussian) {
      OPTNOISE_ASSIGN_OR_RETURN(const double mu_squared, MuSquaredWithin(cost_));
      forecast.lower_bound =
          LeastGaussianLoss(statistic_.workload, mu_squared / (Bound() * Bound()));
    }
    return forecast;
  }

  absl::StatusOr<std::unique_ptr<PartReader>> NewReader(const RowKeyer&) const override {
    if (statistic_.many_rows) return std::make_unique<ManyRowsReader>(statistic_, design_);
    return std::make_unique<OneRowReader>(statistic_, design_);
  }

  absl::StatusOr<std::unique_ptr<PartTotals>> Decode(std::string_view encoded) const override {
    auto totals = std::make_unique<MarginalTotals>(statistic_.workload, design_);
    ByteReader bytes(encoded);
    for (std::vector<absl::int128>& cells : totals->marginals) {
      for (absl::int128& total : cells) total = static_cast<absl::int128>(bytes.Wide());
    }
    if (!bytes.ok() || bytes.left() != 0) return DamagedTotals();
    return totals;
  }

  absl::StatusOr<PartRelease> Release(PartTotals& totals) const override {
    auto& exact = static_cast<MarginalTotals&>(totals).marginals;
    std::vector<std::vector<double>> noisy(exact.size());
    for (size_t m = 0; m < exact.size(); ++m) {
      OPTNOISE_ASSIGN_OR_RETURN(noisy[m], MeasureMarginal(design_, design_.marginals[m],
                                                          units_.most, std::move(exact[m])));
    }
    const LeastSquares fit(statistic_.workload, design_, noisy);
    PartRelease release;
    for (const Workload::Table& table : statistic_.workload.tables) {
      const std::vector<double> values = fit.Table(table);
      const std::vector<double> variances = design_.CellVariances(table);
      std::vector<Figure>& figures = release.outputs.emplace_back();
      for (size_t i = 0; i < values.size(); ++i) {
        const double value = values[i] * units_.unit;
        const double deviation = Bound() * std::sqrt(variances[i]);
        // The fit's own rounding shows only where the noise is all but nil.
        const double bar = deviations_in_interval_ * deviation + 0x1p-40 * std::abs(value);
        figures.push_back({value, value - bar, value + bar, deviation * deviation});
      }
    }
    return release;
  }

 private:
  double Bound() const { return units_.unit * static_cast<double>(units_.most); }
  std::string NoiseName() const {
    if (design_.noise == WorkloadNoise::kGaussian) return "gaussian";
    if (design_.noise == WorkloadNoise::kLaplace) return "laplace";
    return design_.noise == WorkloadNoise::kGeometric ? "geometric" : "staircase";
  }

  LinearStatistic statistic_;
  Units units_;
  Budget cost_;
  WorkloadDesign design_;
  Guarantee guarantee_;
  double deviations_in_interval_;
};

absl::StatusOr<WorkloadDesign> BestDesign(const LinearStatistic& statistic, const Budget& budget,
                                          double effort) {
  const Workload& workload = statistic.workload;
  OPTNOISE_ASSIGN_OR_RETURN(const double mu_squared, MuSquaredWithin(budget));
  if (budget.is_gaussian()) return PlanWorkload(workload, WorkloadNoise::kGaussian, mu_squared);
  auto noise = statistic.input ? WorkloadNoise::kStaircase : WorkloadNoise::kGeometric;
  if (statistic.many_rows) noise = WorkloadNoise::kLaplace;
  WorkloadDesign pure = PlanWorkload(workload, noise, budget.EpsilonDown(), effort);
  if (mu_squared == 0) return pure;
  WorkloadDesign gaussian = PlanWorkload(workload, WorkloadNoise::kGaussian, mu_squared);
  return gaussian.Loss(workload) < pure.Loss(workload) ? gaussian : pure;
}

}  // namespace

absl::StatusOr<double> MuSquaredWithin(const Budget& budget) {
  if (budget.is_gaussian()) return ToDouble(budget.mu_squared, Rounding::kDown);
  if (budget.DeltaDown() == 0) return 0;
  OPTNOISE_ASSIGN_OR_RETURN(const double mu,
                            GaussianMuFor(budget.EpsilonDown(), budget.DeltaDown()));
  return ToDouble(ToRational(mu) * ToRational(mu), Rounding::kDown);
}

MadePart MakeBoundedPart(LinearStatistic statistic, const Budget& budget, double effort) {
  OPTNOISE_ASSIGN_OR_RETURN(WorkloadDesign design, BestDesign(statistic, budget, effort));
  if (design.noise != WorkloadNoise::kGaussian) {
    for (const Marginal& marginal : design.marginals) {
      const std::vector<double> epsilons = HistogramEpsilons(design, marginal);
      if (!CheckEpsilon(*std::min_element(epsilons.begin(), epsilons.end())).ok()) {
        return Invalid("a share of epsilon would be too small; raise epsilon or the least weights");
      }
    }
  }
  return std::make_unique<const BoundedPart>(std::move(statistic), budget, std::move(design));
}

}  // namespace optnoise::internal
