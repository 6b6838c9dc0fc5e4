#include "optnoise/optimizer/workloads/internal/running_totals.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/optimizer/internal/minimize.h"

namespace optnoise::internal {
namespace {

// A tree, by how many nodes of each level share a parent.
class TreeSearch {
 public:
  TreeSearch(const OrderedColumn& column, WorkloadNoise noise, double budget, size_t depth)
      : column_(column), noise_(noise), budget_(budget), log_precisions_(depth - 1) {
    const double fan = std::pow(static_cast<double>(column.size), 1 / static_cast<double>(depth));
    fans_.assign(depth - 1, std::max<size_t>(2, std::lround(fan)));
    loss_ = Loss(fans_, log_precisions_);
  }

  void Improve() {
    if (fans_.empty()) return;
    TunePrecisions();
    while (TuneFans()) TunePrecisions();
  }

  double loss() const { return loss_; }
  std::vector<Basis::Level> levels() const { return Levels(fans_, log_precisions_); }

 private:
  // An evaluation takes time in proportion to the size, and long columns gain little from many.
  static constexpr size_t kMostSteps = 3'000'000;

  static std::vector<Basis::Level> Levels(const std::vector<size_t>& fans,
                                          absl::Span<const double> log_precisions) {
    std::vector<Basis::Level> levels = {{1, 1}};
    for (size_t i = 0; i < fans.size(); ++i) {
      levels.push_back({levels.back().block * fans[i], std::exp(log_precisions[i])});
    }
    return levels;
  }

  double Loss(const std::vector<size_t>& fans, absl::Span<const double> log_precisions) {
    if (steps_ > kMostSteps) return kInfinity;
    const std::vector<Basis::Level> levels = Levels(fans, log_precisions);
    steps_ += column_.size * levels.size();
    const double precision = FactorToSpend(budget_, 1e-9, [&](double factor) {
      Price price;
      for (const Basis::Level& level : levels)
        price += RoughPrice(noise_, factor * level.precision);
      return price;
    });
    return column_.Loss(*Basis::Blocks(column_.size, levels)) / precision;
  }

  void TunePrecisions() {
    std::vector<SearchRange> ranges;
    ranges.reserve(log_precisions_.size());
    for (const double start : log_precisions_) ranges.push_back({-6, start, 2});
    const auto keep_best = [this](absl::Span<const double> point) {
      const double loss = Loss(fans_, point);
      if (loss < loss_) {
        loss_ = loss;
        log_precisions_.assign(point.begin(), point.end());
      }
      return loss;
    };
    Minimize(keep_best, ranges, 0.02, 20 * static_cast<int>(ranges.size()));
  }

  // Tries each fan a little wider and narrower, alone and at the expense of the next.
  bool TuneFans() {
    const double before = loss_;
    for (size_t level = 0; level < fans_.size(); ++level) {
      for (const int change : {-2, -1, 1, 2}) {
        for (const int of_next : {0, -1, 1}) {
          std::vector<size_t> fans = fans_;
          fans[level] += change;
          if (of_next != 0 && level + 1 == fans.size()) break;
          if (of_next != 0) fans[level + 1] += of_next;
          if (*std::min_element(fans.begin(), fans.end()) < 2) continue;
          if (const double loss = Loss(fans, log_precisions_); loss < loss_) {
            loss_ = loss;
            fans_ = std::move(fans);
          }
        }
      }
    }
    return loss_ < before;
  }

  OrderedColumn column_;
  WorkloadNoise noise_;
  double budget_;
  std::vector<size_t> fans_;
  std::vector<double> log_precisions_;  // Of the levels above the first, whose precision is 1.
  double loss_ = 0;
  size_t steps_ = 0;
};

}  // namespace

std::shared_ptr<const Basis> BestBlocks(const OrderedColumn& column, WorkloadNoise noise,
                                        double budget) {
  TreeSearch best(column, noise, budget, 1);
  for (size_t depth = 2; (size_t{1} << depth) <= column.size; ++depth) {
    TreeSearch deeper(column, noise, budget, depth);
    deeper.Improve();
    if (deeper.loss() >= best.loss()) break;
    best = std::move(deeper);
  }
  return Basis::Blocks(column.size, best.levels());
}

}  // namespace optnoise::internal
