#include "optnoise/optimizer/workloads/internal/marginal_search.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <random>

#include "optnoise/lib/numbers/internal/floating_point.h"

namespace optnoise::internal {
namespace {

// A marginal that could be measured.
struct Option {
  struct Cover {
    size_t residual;
    double information;
  };
  ColumnSet columns = 0;
  std::vector<Cover> covers = {};
  std::vector<double> priced = {};  // The precisions that it pays for, where its own is 1.
};

struct Selection {
  struct Item {
    const Option* option;
    double precision;
  };
  std::vector<Item> items;
  double loss = kInfinity;

  std::vector<Marginal> Marginals() const {
    std::vector<Marginal> marginals;
    marginals.reserve(items.size());
    for (const Item& item : items) marginals.push_back({item.option->columns, item.precision});
    std::sort(marginals.begin(), marginals.end(),
              [](const Marginal& a, const Marginal& b) { return a.columns < b.columns; });
    return marginals;
  }
};

// Finds the best precisions for a given set of marginals.
class Sharing {
 public:
  Sharing(const Workload& workload, const WorkloadDesign& design, double budget)
      : design_(design), budget_(budget), residuals_(ResidualWeights(workload, design)) {
    for (size_t i = 0; i < residuals_.size(); ++i) places_[residuals_[i].first] = i;
  }

  int64_t steps() const { return steps_; }

  // Does nothing if it is there already.
  void Add(Selection& selection, ColumnSet columns, double precision) {
    const Option* option = OptionFor(columns);
    const auto same = [option](const Selection::Item& item) { return item.option == option; };
    if (std::none_of(selection.items.begin(), selection.items.end(), same)) {
      selection.items.push_back({option, precision});
    }
  }

  // Adds marginals, the largest first, until every residual is measured.
  void Complete(Selection& selection, double precision) {
    FindPrecisions(selection);
    for (size_t i = residuals_.size(); i-- > 0;) {
      if (precisions_[i] > 0) continue;
      selection.items.push_back({OptionFor(residuals_[i].first), precision});
      for (const Option::Cover& cover : selection.items.back().option->covers) {
        precisions_[cover.residual] = 1;
      }
    }
  }

  // By Jensen's inequality the loss is at most a sum with one term, part * old / new precision, for
  // each marginal, and a concave price is at most its tangent. Each round minimises that bound.
  // Where each residual has its own marginal and the price is linear, one round is the optimum.
  void Improve(Selection& selection, int rounds, double tolerance) {
    Spend(selection);
    for (int round = 0; round < rounds; ++round) {
      const double before = selection.loss;
      const double negligible = 0.01 / static_cast<double>(selection.items.size());
      for (Selection::Item& item : selection.items) {
        double part = 0;
        double most_trust = 0;
        for (const Option::Cover& cover : item.option->covers) {
          const double trust = item.precision * cover.information / precisions_[cover.residual];
          part += trust * residuals_[cover.residual].second / precisions_[cover.residual];
          most_trust = std::max(most_trust, trust);
        }
        const double worth = part / before * total_growth_ / PriceOf(item, 1).growth;
        item.precision *= most_trust < negligible ? 0 : std::sqrt(worth);
      }
      std::erase_if(selection.items,
                    [](const Selection::Item& item) { return item.precision == 0; });
      Spend(selection);
      if (std::abs(before - selection.loss) < tolerance * before) break;
    }
  }

  const Option* OptionFor(ColumnSet columns) {
    std::unique_ptr<Option>& option = options_[columns];
    if (option != nullptr) return option.get();
    option = std::make_unique<Option>(Option{.columns = columns});
    // Every subset of a residual is one, so only those need to be extended.
    std::vector<ColumnSet> subsets = {0};
    for (const size_t column : ColumnsOf(columns)) {
      for (size_t i = 0, count = subsets.size(); i < count; ++i) {
        if (places_.contains(subsets[i] | Only(column)))
          subsets.push_back(subsets[i] | Only(column));
      }
    }
    for (const ColumnSet residual : subsets) {
      const double information = design_.Information(columns, residual);
      if (information > 0) option->covers.push_back({places_.at(residual), information});
    }
    steps_ += 20 * std::ssize(subsets);
    option->priced = design_.noise == WorkloadNoise::kGaussian
                         ? std::vector{design_.SquaredSensitivity(columns)}
                         : design_.HistogramPrecisions(columns);
    return option.get();
  }

 private:
  static constexpr int64_t kStepsOfAPrice = 8;

  Price PriceOf(const Selection::Item& item, double factor) {
    Price price;
    for (const double precision : item.option->priced) {
      price += RoughPrice(design_.noise, factor * item.precision * precision);
      steps_ += kStepsOfAPrice;
    }
    return price;
  }

  void FindPrecisions(const Selection& selection) {
    precisions_.assign(residuals_.size(), 0);
    for (const Selection::Item& item : selection.items) {
      for (const Option::Cover& cover : item.option->covers) {
        precisions_[cover.residual] += item.precision * cover.information;
      }
      steps_ += 3 * std::ssize(item.option->covers);
    }
  }

  // Scales the precisions to the budget, and finds the loss.
  void Spend(Selection& selection) {
    const double factor = FactorToSpend(budget_, 1e-7, [&](double trial) {
      Price price;
      for (const Selection::Item& item : selection.items) price += PriceOf(item, trial);
      total_growth_ = price.growth;
      return price;
    });
    for (Selection::Item& item : selection.items) item.precision *= factor;
    FindPrecisions(selection);
    selection.loss = 0;
    for (size_t i = 0; i < residuals_.size(); ++i) {
      selection.loss += residuals_[i].second / precisions_[i];
    }
  }

  const WorkloadDesign& design_;
  double budget_;
  std::vector<std::pair<ColumnSet, double>> residuals_;
  absl::flat_hash_map<ColumnSet, size_t> places_;
  absl::flat_hash_map<ColumnSet, std::unique_ptr<Option>> options_;
  std::vector<double> precisions_;  // Of the residuals.
  double total_growth_ = 0;
  int64_t steps_ = 0;
};

class LocalSearch {
 public:
  LocalSearch(const Workload& workload, const WorkloadDesign& design, double budget)
      : workload_(workload), sharing_(workload, design, budget) {
    for (const Workload::Table& table : workload.tables) {
      used_ |= table.columns;
      most_cells_ = std::max(most_cells_, workload.Cells(table.columns));
    }
    columns_ = ColumnsOf(used_);
  }

  Selection Run(int64_t most_steps) {
    Selection best;
    const int64_t patience = std::min<int64_t>(1500, 4 << std::min<size_t>(columns_.size(), 20));
    const int starts = kPlainStarts + static_cast<int>(std::min<int64_t>(patience / 4, 60));
    for (int start = 0; start < starts && (start == 0 || sharing_.steps() < most_steps); ++start) {
      Selection current = start % 8 < kPlainStarts ? Start(start % kPlainStarts) : Shaken(best);
      const int64_t last_step = sharing_.steps() + most_steps / kPlainStarts;
      for (int64_t idle = 0; idle < patience && sharing_.steps() < last_step; ++idle) {
        Selection next = Neighbour(current);
        sharing_.Improve(next, 4, 1e-3);
        if (next.loss > 1.03 * current.loss) continue;
        sharing_.Improve(next, 30, 2e-5);
        if (next.loss < 0.9995 * current.loss) idle = 0;
        if (next.loss < current.loss) current = std::move(next);
      }
      if (start == 0 || current.loss < best.loss) best = std::move(current);
    }
    sharing_.Improve(best, 200, 1e-8);
    return best;
  }

 private:
  static constexpr int kPlainStarts = 4;

  size_t Pick(size_t count) { return engine_() % count; }
  bool Fits(ColumnSet set) const { return workload_.Cells(set) <= most_cells_; }

  // Every table, the largest tables alone, or tables joined up to a growing number of cells.
  Selection Start(int start) {
    Selection selection;
    if (start == 0) {
      for (const Workload::Table& table : workload_.tables)
        sharing_.Add(selection, table.columns, 1);
    } else if (start > 1) {
      std::vector<ColumnSet> joined;
      const double most = start == 2 ? std::sqrt(most_cells_) : most_cells_;
      for (const Workload::Table& table : workload_.tables) {
        const auto has_room = [&](ColumnSet set) {
          return workload_.Cells(set | table.columns) <= most;
        };
        const auto found = std::find_if(joined.begin(), joined.end(), has_room);
        (found == joined.end() ? joined.emplace_back() : *found) |= table.columns;
      }
      for (const ColumnSet set : joined) sharing_.Add(selection, set, 1);
    }
    sharing_.Complete(selection, 1);
    sharing_.Improve(selection, 100, 1e-6);
    return selection;
  }

  Selection Shaken(Selection selection) {
    for (int move = 0; move < 4; ++move) selection = Neighbour(std::move(selection));
    sharing_.Improve(selection, 100, 1e-6);
    return selection;
  }

  Selection Neighbour(Selection selection) {
    const auto any_column = [&] {
      return columns_.empty() ? 0 : Only(columns_[Pick(columns_.size())]);
    };
    const auto remove = [&](const Option* option) {
      std::erase_if(selection.items, [&](const auto& item) { return item.option == option; });
    };
    const Selection::Item first = selection.items[Pick(selection.items.size())];
    const Selection::Item second = selection.items[Pick(selection.items.size())];
    ColumnSet columns = first.option->columns;
    double precision = first.precision;
    switch (Pick(6)) {
      case 0:  // Join two.
        columns |= second.option->columns;
        precision = 2 * (first.precision + second.precision);
        remove(second.option);
        break;
      case 1:  // Drop one, and widen another.
        remove(second.option);
        columns |= any_column();
        break;
      case 2:
        columns ^= any_column();
        break;
      case 3:
        columns ^= any_column();
        columns ^= any_column();
        break;
      case 4:  // Measure a part of one as well.
        sharing_.Add(selection, columns & engine_(), precision / 2);
        return selection;
      default:
        columns = second.option->columns;
    }
    remove(first.option);
    if (Fits(columns)) sharing_.Add(selection, columns, precision);
    sharing_.Complete(selection, first.precision / 2);
    return selection;
  }

  const Workload& workload_;
  Sharing sharing_;
  ColumnSet used_ = 0;
  std::vector<size_t> columns_;
  double most_cells_ = 1 << 16;  // A larger cross that no table asks for is not worth its memory.
  std::mt19937_64 engine_;       // Its default seed, which the standard fixes.
};

}  // namespace

std::vector<Marginal> ShareAmong(const Workload& workload, const WorkloadDesign& design,
                                 double budget, const std::vector<ColumnSet>& marginals) {
  Sharing sharing(workload, design, budget);
  Selection selection;
  for (const ColumnSet set : marginals) selection.items.push_back({sharing.OptionFor(set), 1});
  sharing.Improve(selection, 300, 1e-8);
  return selection.Marginals();
}

std::vector<Marginal> SearchMarginals(const Workload& workload, const WorkloadDesign& design,
                                      double budget, double effort) {
  return LocalSearch(workload, design, budget).Run(std::llround(effort * 3e8)).Marginals();
}

}  // namespace optnoise::internal
