#include "optnoise/mechanisms/scaling/internal/scaled_total.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "optnoise/lib/support/internal/large_pages.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/scaling/internal/size_class.h"
#include "optnoise/mechanisms/statistics/internal/group_threshold.h"

namespace optnoise::internal {
namespace {

// The greatest w for which (w z, (1 - w) q) has norm 1, where q < 1 < z.
double WeightOverLimit(double z, double q, bool gaussian) {
  if (!gaussian) return (1 - q) / (z - q);
  const double squares = z * z + q * q;
  return (q * q + std::sqrt(squares - z * z * q * q)) / squares;
}

}  // namespace

ClassMultipliers MultipliersOf(uint32_t size_class, const PersonLimit& limit) {
  const double size = limit.SizeOf(size_class);
  const double z = size / limit.limit;
  const double q = L1Size(size_class) / limit.giant_size;
  double kept = 0;
  double slack = 0;
  double removed = 0;
  if (limit.IsGiant(size_class)) {
    removed = kGiantsShareLeft;
  } else if (z <= 1) {
    kept = z;
    slack = limit.gaussian ? std::sqrt(1 - z * z) : 1 - z;
  } else {
    const double weight = WeightOverLimit(z, q, limit.gaussian);
    kept = weight * z;
    removed = std::max(0.0, 1 - weight) * q;
  }
  // Privacy rests on these lines alone. Whatever came out above is brought to a norm of at most 1,
  // the factor covers the ten or so roundings, and the conversion cuts down. The two totals of what
  // is removed together move by at most the person's L1 size.
  const double norm = limit.gaussian ? std::hypot(kept, slack, removed) : kept + slack + removed;
  const double per_unit =
      (1 - 0x1p-44) * kWholeNorm * UnitOfClass(size_class) / std::max(norm, 1.0);
  return {static_cast<int64_t>(per_unit * kept / size),
          static_cast<int64_t>(per_unit * slack / size),
          static_cast<int64_t>(per_unit * removed / L1Size(size_class))};
}

namespace {

class ScaledMeasurer {
 public:
  ScaledMeasurer(const Tally& tally, const PersonLimit& limit, Allowance allowance)
      : tally_(tally), limit_(limit), noise_(allowance, kWholeNorm, kWholeNorm) {
    for (const auto& [size_class, people] : tally.people()) {
      weights_[size_class] = {MultipliersOf(size_class, limit), !limit.IsGiant(size_class)};
    }
  }

  std::vector<uint32_t> CellsOfOrdinaryPeople(size_t cell_count) const {
    std::vector<uint8_t> is_ordinary(cell_count);
    ForEach([marks = is_ordinary.data()](const TallyEntry& entry, const ClassWeight& weight) {
      if (weight.is_ordinary) marks[entry.cell] = 1;
    });
    std::vector<uint32_t> cells;
    for (uint32_t cell = 0; cell < cell_count; ++cell) {
      if (is_ordinary[cell] != 0) cells.push_back(cell);
    }
    return cells;
  }

  absl::StatusOr<NoisyScaledTotal> MeasureCells(std::vector<uint32_t> cells, bool whole) const {
    LargeVector<ExactCell> exact_cells(cells.size());
    ForEachIn(cells, [&](uint32_t place, const TallyEntry& entry, const ClassMultipliers& by) {
      exact_cells[place].kept += entry.amount * by.kept;
      exact_cells[place].slack += entry.amount * by.slack;
    });
    const double unit = limit_.limit / kWholeNorm;
    NoisyScaledTotal total;
    total.limit = limit_;
    total.whole = whole;
    total.cells = std::move(cells);
    total.deviation = noise_.StandardDeviation() * unit;
    total.bar_in_deviations = noise_.BarInDeviations();
    std::vector<absl::int128> exact(total.cells.size());
    for (const auto& [from, to] :
         {std::pair(&ExactCell::kept, &total.kept), std::pair(&ExactCell::slack, &total.slack)}) {
      for (size_t i = 0; i < exact.size(); ++i) exact[i] = exact_cells[i].*from;
      OPTNOISE_ASSIGN_OR_RETURN(*to, noise_.AddTo(exact));
      for (double& value : *to) value *= unit;
    }
    return total;
  }

  absl::Status MeasureRemoved(NoisyScaledTotal& total) const {
    std::array<absl::int128, 2> exact = {0, 0};  // Of positive amounts, and of negative ones.
    ForEachIn(total.cells, [&](uint32_t, const TallyEntry& entry, const ClassMultipliers& by) {
      exact[entry.bucket == 0 ? 0 : 1] += entry.amount * by.removed;
    });
    exact[1] = -exact[1];
    OPTNOISE_ASSIGN_OR_RETURN(const std::vector<double> noisy, noise_.AddTo(exact));
    const double unit = limit_.giant_size / kWholeNorm;
    total.removed_above_zero = noisy[0] * unit;
    total.removed_below_zero = total.whole ? 0 : noisy[1] * unit;
    total.removed_deviation = noise_.StandardDeviation() * unit;
    return absl::OkStatus();
  }

 private:
  struct ExactCell {
    absl::int128 kept = 0;
    absl::int128 slack = 0;
  };
  struct ClassWeight {
    ClassMultipliers multipliers = {};
    bool is_ordinary = false;
  };

  template <class Visit>
  void ForEach(Visit visit) const {
    uint32_t size_class = 0;
    ClassWeight weight;
    tally_.ForEach([&](const TallyEntry& entry) {
      if (entry.size_class != size_class) {
        size_class = entry.size_class;
        const auto found = weights_.find(size_class);
        weight = found == weights_.end() ? ClassWeight() : found->second;
      }
      visit(entry, weight);
    });
  }

  // The entries of these cells, each with its cell's place among them.
  template <class Visit>
  void ForEachIn(const std::vector<uint32_t>& cells, Visit visit) const {
    if (cells.empty()) return;
    constexpr uint32_t kAbsent = UINT32_MAX;
    LargeVector<uint32_t> places(*std::max_element(cells.begin(), cells.end()) + size_t{1},
                                 kAbsent);
    for (uint32_t place = 0; place < cells.size(); ++place) places[cells[place]] = place;
    ForEach([&](const TallyEntry& entry, const ClassWeight& weight) {
      if (entry.cell >= places.size() || places[entry.cell] == kAbsent) return;
      visit(places[entry.cell], entry, weight.multipliers);
    });
  }

  const Tally& tally_;
  PersonLimit limit_;
  IndependentNoise noise_;
  absl::flat_hash_map<uint32_t, ClassWeight> weights_;
};

}  // namespace

// One person gives a cell at most 1 of the sum under L1, and |(1, slack_weight)| under L2. There,
// people near the limit have little slack, so it weighs less. The last factor covers the rounding
// of each noise to its grid, which is 2^-20 of it.
ScaledThreshold::ScaledThreshold(Allowance allowance, double cells_of_person, double delta)
    : slack_weight(allowance.gaussian ? 0.7 : 1) {
  const double length = std::hypot(1.0, slack_weight);
  deviation = length * IndependentNoise(allowance, 1, 1).StandardDeviation();
  const double chance = delta / cells_of_person * (1 - 0x1p-40);
  const double reach = allowance.gaussian ? length + deviation * GaussianTail(chance)
                                          : 1 + deviation / 2 * TwoLaplacesTail(chance);
  threshold = reach * (1 + 0x1p-16);
}

absl::StatusOr<NoisyScaledTotal> MeasureScaledTotal(const Tally& tally, std::vector<uint32_t> cells,
                                                    LimitQuestion question, Purse purse) {
  question.cells = std::max(1.0, static_cast<double>(cells.size()));
  OPTNOISE_ASSIGN_OR_RETURN(const PersonLimit limit, ChooseLimit(tally, question, purse));
  const ScaledMeasurer measurer(tally, limit, purse.Left(limit.gaussian));
  OPTNOISE_ASSIGN_OR_RETURN(NoisyScaledTotal total,
                            measurer.MeasureCells(std::move(cells), question.whole));
  OPTNOISE_RETURN_IF_ERROR(measurer.MeasureRemoved(total));
  return total;
}

absl::StatusOr<NoisyScaledTotal> SelectByScaledTotal(const Tally& tally, size_t cell_count,
                                                     LimitQuestion question, Purse purse,
                                                     double delta) {
  // How many cells there are is private, so the limit is chosen as for a few dozen. Gaussian noise
  // lowers the threshold even where it does not lower the error, so it is favoured.
  question.whole = true;
  question.cells = 32;
  question.gaussian_handicap /= 1.6;
  OPTNOISE_ASSIGN_OR_RETURN(const PersonLimit limit, ChooseLimit(tally, question, purse));
  const Allowance allowance = purse.Left(limit.gaussian);
  const ScaledMeasurer measurer(tally, limit, allowance);
  OPTNOISE_ASSIGN_OR_RETURN(
      NoisyScaledTotal total,
      measurer.MeasureCells(measurer.CellsOfOrdinaryPeople(cell_count), true));

  // A giant brings no cell into play. Anyone else has at least 1 in each of their cells, and either
  // an L1 size under a giant's or a norm within the limit.
  const double cells_of_person =
      std::ceil(std::max(limit.giant_size, limit.gaussian ? limit.limit * limit.limit : 0));
  const ScaledThreshold rule(allowance, cells_of_person, delta);
  size_t shown = 0;
  for (size_t i = 0; i < total.cells.size(); ++i) {
    const double margin =
        (total.kept[i] + rule.slack_weight * total.slack[i]) / limit.limit - rule.threshold;
    if (margin <= 0) continue;
    total.margins.push_back(margin / rule.deviation);
    total.cells[shown] = total.cells[i];
    total.kept[shown] = total.kept[i];
    total.slack[shown++] = total.slack[i];
  }
  total.cells.resize(shown);
  total.kept.resize(shown);
  total.slack.resize(shown);
  OPTNOISE_RETURN_IF_ERROR(measurer.MeasureRemoved(total));
  return total;
}

}  // namespace optnoise::internal
