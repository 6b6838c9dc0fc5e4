#include "optnoise/mechanisms/statistics/internal/bounded/design.h"

#include <algorithm>
#include <cmath>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/additive/mechanism.h"

namespace optnoise::internal {
namespace {

// Joint noise over G groups has a variance near G^2 / 3 where N releases have 2 N^2, so it stops
// winning near G = 2.5 N.
constexpr int64_t kMostJointGroupsPerOwn = 4;

// Keeps the candidate whose figures have the least geometric mean of variances, a measure that no
// figure's unit can tilt. The first wins a tie.
class DesignContest {
 public:
  DesignContest(const BoundedFigures& asked, Allowance allowance)
      : asked_(asked), allowance_(allowance) {
    const std::vector<SummedColumn>& columns = asked.columns;
    const int64_t rows = asked.rows_per_group;
    EnterBox(TotalsLayout::Box(asked, false));
    if (asked.mean_columns.size() < columns.size()) EnterBox(TotalsLayout::Box(asked, true));
    if (!asked.count && asked.mean_columns.empty()) return;  // Pairs would waste their count.
    if (columns.empty()) return;

    const TotalsLayout pairs = TotalsLayout::Pairs(asked);
    Enter(pairs, TotalsNoise::Hourglass(pairs, allowance.Epsilon(), asked.groups_per_person, rows));
    const TotalsLayout simplex = TotalsLayout::Simplex(asked);
    const auto moves = static_cast<double>(rows * std::ssize(columns));
    EnterBest(simplex, [moves](int64_t groups) {
      return Sensitivity::L1(moves * static_cast<double>(groups));
    });
    if ((!allowance.gaussian && allowance.delta == 0) || columns.size() == 1) return;
    EnterBest(simplex, [&](int64_t groups) {
      const double root = SqrtUp(static_cast<double>(groups * std::ssize(columns)));
      return Sensitivity::L2(MultiplyUp(static_cast<double>(rows), root));
    });
  }

  absl::StatusOr<TotalsDesign> winner;
  double log_variance = kInfinity;

 private:
  void EnterBox(const TotalsLayout& box) {
    const auto sensitivity = [&](int64_t groups) {
      return Sensitivity::Values(groups * std::ssize(box.measurements),
                                 static_cast<double>(asked_.rows_per_group));
    };
    if (asked_.columns.empty()) EnterBest(box, sensitivity, ValueType::kInteger);
    EnterBest(box, sensitivity);
  }

  // `sensitivity` is that of one call, if a person is in so many of its groups.
  void EnterBest(const TotalsLayout& layout, absl::FunctionRef<Sensitivity(int64_t)> sensitivity,
                 ValueType type = ValueType::kReal) {
    const std::vector<double> scales = layout.Scales();
    const auto enter = [&](int64_t groups, int64_t own_groups, int64_t releases) {
      Request request = allowance_.For(sensitivity(own_groups));
      request.dimension = groups * std::ssize(scales);
      request.releases = releases;
      request.only_adds = asked_.columns.empty();  // Each group then has one value, its count.
      for (int64_t i = 0; i < groups && !asked_.columns.empty(); ++i) {
        request.scales.insert(request.scales.end(), scales.begin(), scales.end());
      }
      Enter(layout, TotalsNoise::Best(request, type));
    };
    const int64_t own_groups = asked_.groups_per_person;
    enter(1, 1, own_groups);
    if (own_groups == 1 || !asked_.public_groups) return;
    const int64_t groups = *asked_.public_groups;
    if (groups <= kMostJointGroupsPerOwn * own_groups &&
        groups * std::ssize(scales) <= ReleaseInParts<double>::kMostJointValues) {
      enter(groups, own_groups, 1);
    }
  }

  void Enter(const TotalsLayout& layout, const TotalsNoise::Made& noise) {
    if (!noise.ok()) {
      if (!winner.ok()) winner = noise.status();
      return;
    }
    const double score = LogVariance(layout, **noise);
    if (winner.ok() && !(score < log_variance - 1e-9)) return;
    winner = TotalsDesign{layout, *noise};
    log_variance = score;
  }

  double LogVariance(const TotalsLayout& layout, const TotalsNoise& noise) const {
    double sum = 0;
    if (asked_.count) {
      const double variance = noise.Variance(layout.count);
      const double of_rounding = noise.counts_are_whole() ? 0 : std::min(variance, 1.0 / 12);
      sum += std::log(variance + of_rounding);
    }
    for (const size_t place : asked_.sum_columns) {
      sum += std::log(noise.Variance(layout.columns[place].units));
    }
    // Averaged over a true mean anywhere in its bounds. Simpson's rule is exact for a parabola.
    for (const size_t place : asked_.mean_columns) {
      const auto at = [&](double mean) {
        return noise.Variance(layout.columns[place].MeanError(mean));
      };
      sum += std::log((at(0) + 4 * at(0.5) + at(1)) / 6);
    }
    return sum / static_cast<double>((asked_.count ? 1 : 0) + asked_.sum_columns.size() +
                                     asked_.mean_columns.size());
  }

  const BoundedFigures& asked_;
  Allowance allowance_;
};

}  // namespace

absl::StatusOr<TotalsDesign> TotalsDesign::For(const BoundedFigures& asked, Allowance allowance) {
  return DesignContest(asked, allowance).winner;
}

}  // namespace optnoise::internal
