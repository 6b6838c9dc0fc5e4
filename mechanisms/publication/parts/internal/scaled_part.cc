#include "optnoise/mechanisms/publication/parts/internal/scaled_part.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/publication/parts/internal/dense_tally.h"
#include "optnoise/mechanisms/publication/parts/internal/least_squares.h"
#include "optnoise/mechanisms/publication/parts/internal/marginal_noise.h"
#include "optnoise/mechanisms/publication/parts/internal/person_rows.h"
#include "optnoise/mechanisms/scaling/internal/bytes.h"
#include "optnoise/mechanisms/scaling/internal/restoration.h"
#include "optnoise/optimizer/workloads/internal/planner.h"

namespace optnoise::internal {
namespace {

// Cells of which each row is in exactly one.
struct Histogram {
  struct Axis {
    size_t column;
    std::vector<uint32_t> offsets;  // For each code.
  };

  uint32_t start = 0;  // Of its marginal. A row's cell is this plus its offsets.
  std::vector<Axis> axes = {};
  std::vector<uint32_t> cells = {};
  double multiplier = 1;
};

// The design's marginals in their bases, end to end.
struct Concatenation {
  // Scales the design's precisions to those under noise of variance 1. Multipliers are rounded up,
  // so no histogram is less exact than the design says.
  explicit Concatenation(WorkloadDesign& design) {
    for (const Marginal& marginal : design.marginals) AddMarginal(design, marginal);
    constexpr double kGreatestMultiplier = 64;
    double greatest = 0;
    for (const Histogram& each : histograms) greatest = std::max(greatest, each.multiplier);
    int64_t common = 0;
    for (Histogram& each : histograms) {
      each.multiplier = std::ceil(kGreatestMultiplier * (each.multiplier / greatest) * (1 - 1e-9));
      common = std::gcd(common, std::llround(each.multiplier));
    }
    for (Histogram& each : histograms) {
      each.multiplier /= static_cast<double>(common);
      l1_of_row += each.multiplier;
      l2_of_row = std::hypot(l2_of_row, each.multiplier);
    }
    const double factor = kGreatestMultiplier / greatest / static_cast<double>(common);
    for (Marginal& marginal : design.marginals) marginal.precision *= factor * factor;
  }

  void AddMarginal(const WorkloadDesign& design, const Marginal& marginal) {
    const std::vector<size_t> of_cells = HistogramOfEachValue(design, marginal.columns);
    std::vector<Histogram> added = {{.start = static_cast<uint32_t>(starts.back()),
                                     .multiplier = std::sqrt(marginal.precision)}};
    size_t stride = of_cells.size();
    for (const size_t column : ColumnsOf(marginal.columns)) {
      const Basis& basis = *design.bases[column];
      stride /= basis.rows();
      std::vector<Histogram> finer;
      for (const Histogram& coarse : added) {
        size_t first_row = 0;
        for (const Basis::Level& level : basis.levels()) {
          Histogram& histogram = finer.emplace_back(coarse);
          histogram.multiplier *= std::sqrt(level.precision);
          Histogram::Axis& axis = histogram.axes.emplace_back(Histogram::Axis{column, {}});
          for (size_t code = 0; code < basis.size(); ++code) {
            axis.offsets.push_back(
                static_cast<uint32_t>((first_row + code / level.block) * stride));
          }
          first_row += basis.RowsOf(level);
        }
      }
      added = std::move(finer);
    }
    for (size_t i = 0; i < of_cells.size(); ++i) {
      added[of_cells[i]].cells.push_back(static_cast<uint32_t>(starts.back() + i));
    }
    finest.push_back(histograms.size());
    histograms.insert(histograms.end(), added.begin(), added.end());
    starts.push_back(starts.back() + of_cells.size());
  }

  size_t size() const { return starts.back(); }

  std::vector<Histogram> histograms;
  std::vector<size_t> starts = {0};  // Of each marginal.
  std::vector<size_t> finest;        // Each marginal's histogram of single values.
  double l1_of_row = 0;
  double l2_of_row = 0;
};

struct ScaledTotals final : PartTotals {
  absl::Status Merge(PartTotals& other) override {
    tally.Merge(static_cast<ScaledTotals&>(other).tally);
    return absl::OkStatus();
  }

  absl::StatusOr<std::string> Encode() const override {
    ByteWriter bytes;
    tally.Encode(bytes);
    return std::move(bytes.bytes);
  }

  Tally tally;
};

class ScaledReader final : public PartReader {
 public:
  ScaledReader(const LinearStatistic& statistic, const Concatenation& all)
      : all_(all), rows_(statistic), amounts_(all.size()), tally_(all.size()) {}

  void Add(const KeyedBatch& batch) override {
    rows_.Add(batch);
    if (batch.rows > 0 && batch.people.empty()) AddPeople().IgnoreError();
  }

  absl::StatusOr<std::unique_ptr<PartTotals>> Finish() override {
    OPTNOISE_RETURN_IF_ERROR(AddPeople());
    auto totals = std::make_unique<ScaledTotals>();
    totals->tally = tally_.Finish();
    return totals;
  }

 private:
  absl::Status AddPeople() {
    return rows_.TakePeople([this](const PersonRows::Person& rows) {
      size_t count = 0;
      for (const Histogram& histogram : all_.histograms) {
        if (person_.size() < count + rows.rows) person_.resize(count + rows.rows);
        count += WriteCells(rows, histogram, &person_[count]);
      }
      tally_.Add({person_.data(), count});
    });
  }

  // Writes each cell that the person has once, and gives their number.
  size_t WriteCells(const PersonRows::Person& rows, const Histogram& histogram, CellAmount* out) {
    const size_t size = rows.rows;
    for (size_t row = 0; row < size; ++row) out[row].cell = histogram.start;
    for (const Histogram::Axis& axis : histogram.axes) {
      const PersonRows::Codes codes = rows.CodesOf(axis.column);
      const uint32_t* offsets = axis.offsets.data();
      for (size_t row = 0; row < size; ++row) out[row].cell += offsets[codes[row]];
    }
    double* amounts = amounts_.data();
    for (size_t row = 0; row < size; ++row) amounts[out[row].cell] += rows.Amount(row);
    const double multiplier = histogram.multiplier;
    size_t count = 0;
    for (size_t row = 0; row < size; ++row) {
      const uint32_t cell = out[row].cell;
      const double amount = std::exchange(amounts[cell], 0);
      out[count] = {cell, multiplier * amount};
      count += amount != 0 ? 1 : 0;
    }
    return count;
  }

  const Concatenation& all_;
  PersonRows rows_;
  std::vector<double> amounts_;  // Zero between people.
  std::vector<CellAmount> person_;
  DenseTally tally_;
};

// Estimates of the true, unscaled cells of the concatenation, in the statistic's own units.
struct RestoredCells {
  std::vector<double> values;
  // What an interval needs on each side for the rows that were scaled away, apart from noise.
  std::vector<double> below;
  std::vector<double> above;
  ChosenLimit limit;
};

class ChosenLimitPart final : public Part {
 public:
  ChosenLimitPart(LinearStatistic statistic, Budget cost, Purse purse, WorkloadDesign design)
      : statistic_(std::move(statistic)),
        cost_(std::move(cost)),
        purse_(purse),
        design_(std::move(design)),
        all_(design_) {
    if (cost_.is_gaussian()) cost_.delta = 0;
  }

  size_t size() const { return all_.size(); }
  Budget cost() const override { return cost_; }
  Guarantee guarantee() const override { return cost_.guarantee(); }
  std::string mechanism() const override { return NoiseName() + " marginals of scaled people"; }
  std::string FigureName(size_t) const override { return statistic_.figure; }

  std::string layout() const override {
    std::string text = design_.MarginalsAsText();
    for (const Histogram& histogram : all_.histograms) text += Concat(' ', histogram.multiplier);
    return text;
  }

  absl::StatusOr<PartForecast> Forecast() const override {
    double deviation = kInfinity;
    double bar = 0;
    for (const bool gaussian : {false, true}) {
      if (!purse_.allows(gaussian)) continue;
      const IndependentNoise noise(AfterLimitChoice(purse_).Left(gaussian), all_.l1_of_row,
                                   all_.l2_of_row);
      if (noise.StandardDeviation() >= deviation) continue;
      deviation = noise.StandardDeviation();
      bar = noise.BarInDeviations();
    }
    PartForecast forecast;
    for (const Workload::Table& table : statistic_.workload.tables) {
      const double own = deviation * std::sqrt(design_.MeanVariance(table));
      forecast.outputs.push_back(
          {statistic_.figure, NoiseName(), own, bar * own, "times the limit that is chosen"});
    }
    forecast.notes = {Concat("One limit on a person will be chosen for ", statistic_.figure,
                             " in all listed groups. With fewer than about ",
                             std::ceil(PeopleForLimit(purse_)),
                             " people its intervals will be open.")};
    return forecast;
  }

  absl::StatusOr<std::unique_ptr<PartReader>> NewReader(const RowKeyer&) const override {
    return std::make_unique<ScaledReader>(statistic_, all_);
  }

  absl::StatusOr<std::unique_ptr<PartTotals>> Decode(std::string_view encoded) const override {
    constexpr int kPeopleBits = 36;
    auto totals = std::make_unique<ScaledTotals>();
    ByteReader bytes(encoded);
    const bool whole = totals->tally.Decode(bytes, size(), int64_t{1} << kPeopleBits,
                                            absl::uint128(1) << (kPeopleBits + kUnitBits + 1));
    if (!whole || bytes.left() != 0) return DamagedTotals();
    return totals;
  }

  absl::StatusOr<PartRelease> Release(PartTotals& totals) const override {
    std::vector<uint32_t> cells(size());
    std::iota(cells.begin(), cells.end(), 0);
    OPTNOISE_ASSIGN_OR_RETURN(
        const NoisyScaledTotal noisy,
        MeasureScaledTotal(static_cast<ScaledTotals&>(totals).tally, std::move(cells),
                           {.whole = !statistic_.input}, purse_));
    const RestoredCells restored = RestoreEachHistogram(noisy);
    std::vector<std::vector<double>> measured;
    for (size_t m = 0; m < design_.marginals.size(); ++m) {
      measured.emplace_back(restored.values.data() + all_.starts[m],
                            restored.values.data() + all_.starts[m + 1]);
    }
    const LeastSquares fit(statistic_.workload, design_, measured);
    PartRelease release = {.limits = {restored.limit},
                           .notes = NotesOn(restored.limit, noisy.limit)};
    for (const Workload::Table& table : statistic_.workload.tables) {
      release.outputs.push_back(Figures(table, fit.Table(table), noisy, restored));
    }
    return release;
  }

 private:
  std::string NoiseName() const {
    if (!purse_.allows(true)) return "laplace";
    return purse_.allows(false) ? "laplace or gaussian" : "gaussian";
  }

  // A row that is scaled away is missing from every histogram, so each gets its part of the total.
  // Cells are not cut at zero, which would bias their sums.
  RestoredCells RestoreEachHistogram(const NoisyScaledTotal& noisy) const {
    RestoredCells restored = {std::vector<double>(size()),
                              std::vector<double>(size()),
                              std::vector<double>(size()),
                              {statistic_.figure, noisy.limit.gaussian ? 2 : 1}};
    restored.limit.limit =
        noisy.limit.limit / (noisy.limit.gaussian ? all_.l2_of_row : all_.l1_of_row);
    for (const Histogram& histogram : all_.histograms) {
      NoisyScaledTotal own;
      own.limit = noisy.limit;
      own.limit.too_few_people = own.limit.giants_remain = false;
      for (const uint32_t cell : histogram.cells) {
        own.kept.push_back(noisy.kept[cell] / histogram.multiplier);
        own.slack.push_back(noisy.slack[cell] / histogram.multiplier);
      }
      own.deviation = noisy.deviation / histogram.multiplier;
      own.bar_in_deviations = 0;  // The fit says what noise is left.
      own.removed_above_zero = noisy.removed_above_zero / all_.l1_of_row;
      own.removed_below_zero = noisy.removed_below_zero / all_.l1_of_row;
      own.removed_deviation = noisy.removed_deviation / all_.l1_of_row;
      const RestoredTotal total = Restore(own, statistic_.figure);
      for (size_t i = 0; i < histogram.cells.size(); ++i) {
        const Figure& figure = total.figures[i];
        restored.values[histogram.cells[i]] = figure.value;
        restored.below[histogram.cells[i]] = figure.value - figure.low;
        restored.above[histogram.cells[i]] = figure.high - figure.value;
      }
      // Noise inflates the size of what was kept, so the greatest share is the truest.
      restored.limit.scaled_away = std::max(restored.limit.scaled_away, total.limit.scaled_away);
    }
    if (IsOpen(noisy)) restored.limit.scaled_away = std::numeric_limits<double>::quiet_NaN();
    return restored;
  }

  static bool IsOpen(const NoisyScaledTotal& noisy) {
    return noisy.limit.too_few_people || noisy.limit.giants_remain;
  }

  // Unlike noise, what was scaled away does not cancel. A table's allowance for it is the sum of
  // those in the smallest marginal that holds the table.
  std::vector<double> AddedUp(const Workload::Table& table,
                              const std::vector<double>& allowances) const {
    size_t best = 0;
    double fewest = kInfinity;
    for (size_t m = 0; m < design_.marginals.size(); ++m) {
      const ColumnSet columns = design_.marginals[m].columns;
      if (!Within(table.columns, columns) || statistic_.workload.Cells(columns) >= fewest) continue;
      best = m;
      fewest = statistic_.workload.Cells(columns);
    }
    std::vector<double> cells;
    for (const uint32_t cell : all_.histograms[all_.finest[best]].cells)
      cells.push_back(allowances[cell]);
    return SumsOf(statistic_.workload, design_.marginals[best].columns, std::move(cells), table);
  }

  std::vector<Figure> Figures(const Workload::Table& table, const std::vector<double>& values,
                              const NoisyScaledTotal& noisy, const RestoredCells& restored) const {
    const std::vector<double> variances = design_.CellVariances(table);
    const std::vector<double> below = AddedUp(table, restored.below);
    const std::vector<double> above = AddedUp(table, restored.above);
    std::vector<Figure> figures;
    for (size_t i = 0; i < values.size(); ++i) {
      const double deviation = noisy.deviation * std::sqrt(variances[i]);
      const double bar = noisy.bar_in_deviations * deviation;
      Figure& figure = figures.emplace_back(Figure{
          values[i], values[i] - std::hypot(bar, below[i]), values[i] + std::hypot(bar, above[i]),
          deviation * deviation + below[i] * below[i] / 4});
      if (!IsOpen(noisy)) continue;
      figure.high = kInfinity;
      if (!statistic_.input) continue;
      figure.low = -kInfinity;
      if (noisy.limit.too_few_people) figure.value = std::numeric_limits<double>::quiet_NaN();
    }
    return figures;
  }

  LinearStatistic statistic_;
  Budget cost_;
  Purse purse_;
  WorkloadDesign design_;
  Concatenation all_;
};

}  // namespace

MadePart MakeScaledPart(LinearStatistic statistic, const Budget& budget, double effort) {
  OPTNOISE_ASSIGN_OR_RETURN(const Purse purse, Purse::Of(budget));
  const bool gaussian = statistic.many_rows ? purse.allows(true) : !purse.allows(false);
  WorkloadDesign design = PlanScaledWorkload(statistic.workload, gaussian, effort);
  auto part = std::make_unique<const ChosenLimitPart>(std::move(statistic), budget, purse,
                                                      std::move(design));
  if (part->size() > kMostCellsOfPerson) {
    return Invalid("its statistic needs ", part->size(), " cells in all, and the limit is ",
                   kMostCellsOfPerson);
  }
  return part;
}

}  // namespace optnoise::internal
