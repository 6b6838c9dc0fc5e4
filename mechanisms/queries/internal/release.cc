#include "optnoise/mechanisms/queries/internal/release.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/scaling/internal/parallel.h"
#include "optnoise/mechanisms/scaling/internal/restoration.h"
#include "optnoise/mechanisms/scaling/internal/row_weights.h"
#include "optnoise/mechanisms/statistics/internal/ranks/value_grid.h"

namespace optnoise::internal {
namespace {

// The tallies as the statistics see them: weighed, and in the shown groups only.
class ShownTotals final : public GroupTotals {
  // A visitor of entries that calls visit(group, bucket, weighed amount).
  template <class Visit>
  auto Weighed(Visit visit) const {
    return [this, visit](const TallyEntry& entry) {
      const uint32_t group = group_of_cell_[entry.cell];
      if (group == kHidden) return;
      if (entry.size_class == 0) {
        visit(group, entry.bucket, entry.amount);
      } else if (const auto weight = weight_of_class_.find(entry.size_class);
                 weight != weight_of_class_.end()) {
        visit(group, entry.bucket, entry.amount * weight->second);
      }
    };
  }

 public:
  ShownTotals(const TableTotals& totals, const std::vector<uint32_t>& shown)
      : totals_(totals), shown_(shown), group_of_cell_(totals.cell_count(), kHidden) {
    for (uint32_t group = 0; group < shown.size(); ++group) group_of_cell_[shown[group]] = group;
    groups = shown.size();
    row_weight = totals.plan->row_weight();
    reach = totals.plan->reach;
  }

  // The L2 norm is at most the L1 norm, which is at most the root of the groups times the L2 norm.
  void Weigh(RowWeights weights) {
    weight_of_class_ = std::move(weights.of_class);
    scaled_away = weights.scaled_away;
    reach.l2 = weights.limit.limit;
    reach.l1 = weights.limit.gaussian
                   ? MultiplyUp(reach.l2, SqrtUp(static_cast<double>(groups + 1)))
                   : reach.l2;
  }

  std::vector<absl::int128> Sums(size_t quantity) const override {
    std::vector<absl::int128> sums(groups);
    totals_.tallies[quantity].ForEach(
        Weighed([&sums](uint32_t group, int64_t, absl::int128 sum) { sums[group] += sum; }));
    return sums;
  }

  std::vector<std::vector<BucketWeight>> Histograms(size_t quantity) const override {
    const Tally& tally = totals_.tallies[quantity];
    std::vector<Histogram> histograms(groups);
    std::vector<size_t> sizes(groups);
    tally.ForEachUnlisted([&](const TallyEntry& entry) {
      if (const uint32_t group = group_of_cell_[entry.cell]; group != kHidden) ++sizes[group];
    });
    for (size_t group = 0; group < groups; ++group) histograms[group].reserve(sizes[group]);
    tally.ForEachUnlisted(
        Weighed([&histograms](uint32_t group, int64_t bucket, absl::int128 weight) {
          if (weight != 0) histograms[group].push_back({bucket, static_cast<int64_t>(weight)});
        }));
    const size_t rows = std::accumulate(sizes.begin(), sizes.end(), tally.listed_rows());
    RunInParallel(groups, rows, [&](size_t group) {
      histograms[group] = Merged(std::move(histograms[group]), tally.ListedBuckets(shown_[group]));
    });
    return histograms;
  }

  void ForEachEntry(size_t quantity,
                    absl::FunctionRef<void(const TallyEntry&)> visit) const override {
    totals_.tallies[quantity].ForEach([&](TallyEntry entry) {
      entry.cell = group_of_cell_[entry.cell];
      if (entry.cell != kHidden) visit(entry);
    });
  }

 private:
  static constexpr uint32_t kHidden = UINT32_MAX;

  const TableTotals& totals_;
  const std::vector<uint32_t>& shown_;
  std::vector<uint32_t> group_of_cell_;
  absl::flat_hash_map<uint32_t, int64_t> weight_of_class_;
};

class Releaser {
 public:
  explicit Releaser(const TableTotals& totals)
      : totals_(totals), plan_(*totals.plan), purse_(plan_.purse) {}

  absl::StatusOr<ReleasedTable> Release() {
    absl::Span<const ScaledPart> scaled = plan_.scaled;
    if (plan_.threshold) {
      OPTNOISE_RETURN_IF_ERROR(SelectByThreshold(*plan_.threshold));
    } else if (plan_.selects_groups()) {
      OPTNOISE_RETURN_IF_ERROR(SelectByScaled(scaled.front()));
      scaled.remove_prefix(1);
    } else {
      shown_.resize(totals_.cell_count());
      std::iota(shown_.begin(), shown_.end(), 0);
      MakeRows();
    }
    for (const ScaledPart& part : scaled) OPTNOISE_RETURN_IF_ERROR(AddScaled(part));
    OPTNOISE_RETURN_IF_ERROR(AddStatistics());
    for (const AskedFigure& figure : plan_.figures) Finish(figure);
    if (!table_.limits.empty() && DropsRows()) {
      table_.notes.emplace_back(
          "Figures and intervals leave out whatever the stated limit on groups or rows dropped.");
    }
    return std::move(table_);
  }

 private:
  bool DropsRows() const {
    const QuerySpec& spec = plan_.spec;
    const bool one_cell = !plan_.selects_groups() && totals_.cell_count() == 1;
    return !spec.row_is_person && (spec.rows_per_group || (spec.groups_per_person && !one_cell));
  }

  void MakeRows() {
    table_.reserve(shown_.size());
    for (const uint32_t cell : shown_) {
      std::vector<std::string> names = totals_.NamesOf(cell);
      std::string first = names.empty() ? "" : names.front();
      table_.push_back(
          {std::move(first), std::vector<Figure>(plan_.figures.size()), std::move(names)});
    }
  }

  // The cells' numbers follow the order of the rows, which is private. So they are put in the order
  // of their names before anything is worked out from several of them. Gives their old places.
  std::vector<size_t> Show(const std::vector<uint32_t>& cells) {
    std::vector<std::vector<std::string>> names;
    names.reserve(cells.size());
    for (const uint32_t cell : cells) names.push_back(totals_.names[cell]);
    std::vector<size_t> order = plan_.schema->OutputOrder(names);
    shown_ = InOrder(cells, order);
    MakeRows();
    return order;
  }

  template <class T>
  static std::vector<T> InOrder(const std::vector<T>& values, const std::vector<size_t>& order) {
    std::vector<T> sorted;
    sorted.reserve(order.size());
    for (const size_t place : order) sorted.push_back(values[place]);
    return sorted;
  }

  absl::Status SelectByThreshold(const GroupThreshold& threshold) {
    std::vector<uint32_t> cells;
    std::vector<int64_t> people;
    for (uint32_t cell = 0; cell < totals_.cell_count(); ++cell) {
      const auto in_cell = static_cast<int64_t>(totals_.tallies[kPeopleQuantity].At(cell));
      if (in_cell == 0) continue;
      cells.push_back(cell);
      people.push_back(in_cell);
    }
    OPTNOISE_ASSIGN_OR_RETURN(const auto noisy, threshold.Apply(std::move(people)));
    std::vector<Figure> figures;
    for (size_t i = 0; i < noisy.size(); ++i) {
      const std::optional<Figure>& figure = noisy[i];
      if (!figure) continue;
      cells[figures.size()] = cells[i];
      figures.push_back(*figure);
    }
    cells.resize(figures.size());
    figures = InOrder(figures, Show(cells));
    for (const size_t place : plan_.threshold_places) Write(place, figures);
    table_.notes.push_back(Concat("Groups of under about ", threshold.PeopleForChance(0.5),
                                  " people are mostly left out."));
    return absl::OkStatus();
  }

  absl::Status SelectByScaled(const ScaledPart& part) {
    OPTNOISE_ASSIGN_OR_RETURN(
        NoisyScaledTotal total,
        SelectByScaledTotal(totals_.tallies[part.quantity], totals_.cell_count(), {},
                            purse_.Share(part.share), plan_.selection_delta));
    const std::vector<size_t> order = Show(total.cells);
    for (auto* values : {&total.kept, &total.slack, &total.margins})
      *values = InOrder(*values, order);
    Publish(part, total);
    table_.notes.emplace_back(
        "Groups were selected privately: those with few people are left out.");
    return absl::OkStatus();
  }

  absl::Status AddScaled(const ScaledPart& part) {
    const LimitQuestion question = {plan_.quantities[part.quantity].kind != Quantity::Kind::kSum};
    OPTNOISE_ASSIGN_OR_RETURN(const NoisyScaledTotal total,
                              MeasureScaledTotal(totals_.tallies[part.quantity], shown_, question,
                                                 purse_.Share(part.share)));
    Publish(part, total);
    return absl::OkStatus();
  }

  void Publish(const ScaledPart& part, const NoisyScaledTotal& total) {
    purse_ = purse_.Only(total.limit.gaussian);
    if (!part.place) return;
    const RestoredTotal restored = Restore(total, part.name);
    Write(*part.place, restored.figures);
    table_.limits.push_back(restored.limit);
    table_.notes.insert(table_.notes.end(), restored.notes.begin(), restored.notes.end());
  }

  void Write(size_t place, const std::vector<Figure>& figures) {
    for (size_t group = 0; group < figures.size(); ++group) {
      table_[group].figures[place] = figures[group];
    }
  }

  absl::Status AddStatistics() {
    if (plan_.statistics.empty()) return absl::OkStatus();
    ShownTotals totals(totals_, shown_);
    Purse purse = purse_.Share(plan_.statistics_share);
    if (plan_.row_limit == RowLimit::kChosen) {
      // Dividing a pure allowance among K statistics costs sqrt(K) times more than a Gaussian one.
      const double handicap = 1 / std::sqrt(plan_.statistics_weight);
      OPTNOISE_ASSIGN_OR_RETURN(RowWeights weights,
                                ChooseRowWeights(totals_.tallies[plan_.rows_quantity], handicap,
                                                 plan_.spec.intervals, purse));
      table_.limits.push_back(weights.chosen);
      for (std::string& note : NotesOn(weights.chosen, weights.limit)) {
        table_.notes.push_back(std::move(note));
      }
      totals.Weigh(std::move(weights));
    }
    for (const StatisticPart& part : plan_.statistics) {
      const Allowance allowance = plan_.AllowanceOf(part, purse, purse.allows(true));
      OPTNOISE_RETURN_IF_ERROR(part.statistic->Release(totals, allowance, table_));
    }
    return absl::OkStatus();
  }

  // Adding 0 turns -0 into 0.
  void Finish(const AskedFigure& asked) {
    const bool is_count = asked.kind == FigureKind::kPeople || asked.kind == FigureKind::kCount;
    const double least = plan_.spec.clip_counts ? 0 : -kInfinity;
    for (ReleasedRow& row : table_) {
      Figure& figure = row.figures[asked.place];
      if (is_count) {
        for (double* end : {&figure.value, &figure.low, &figure.high}) {
          *end = std::max(least, std::nearbyint(*end)) + 0.0;
        }
      }
      if (!plan_.spec.intervals) figure.low = -(figure.high = kInfinity);
    }
  }

  const TableTotals& totals_;
  const QueryPlan& plan_;
  Purse purse_;
  std::vector<uint32_t> shown_;  // The cell of each row of the table.
  ReleasedTable table_;
};

}  // namespace

absl::StatusOr<ReleasedTable> ReleaseTotals(const TableTotals& totals) {
  const DefaultFloatingPoint environment;
  return Releaser(totals).Release();
}

}  // namespace optnoise::internal
