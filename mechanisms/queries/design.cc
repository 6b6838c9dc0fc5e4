#include "optnoise/mechanisms/queries/internal/design.h"

#include <algorithm>
#include <cmath>

#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/privacy/budget.h"
#include "optnoise/lib/privacy/parameters.h"
#include "optnoise/lib/support/status.h"
#include "optnoise/mechanisms/additive/mechanism.h"

namespace optnoise {
namespace {

using internal::kInfinity;
using internal::MultiplyUp;
using internal::SqrtUp;

// Joint noise over G groups has a variance near G^2 / 3 where N releases have 2 N^2, so it stops
// winning near G = 2.5 N.
constexpr int64_t kMostJointGroupsPerOwn = 4;
// Noise takes half of delta from selection only if that cuts its variance to this share or less.
constexpr double kGainWorthDelta = 0.9;

// Keeps the candidate whose figures have the least geometric mean of variances, a measure that no
// figure's unit can tilt. The first wins a tie.
class DesignContest {
 public:
  DesignContest(const QueryShape& shape, const Budget& budget)
      : shape_(shape), epsilon_(budget.EpsilonDown()), delta_(budget.DeltaDown()) {
    const std::vector<SummedColumn>& columns = shape.columns;
    const int64_t rows = shape.spec.rows_per_group;
    EnterBox(Layout::Box(shape, false));
    if (shape.mean_columns.size() < columns.size()) EnterBox(Layout::Box(shape, true));
    if (!shape.spec.count && shape.mean_columns.empty()) return;  // Pairs would waste their count.
    if (columns.empty()) return;

    const Layout pairs = Layout::Pairs(shape);
    Enter(pairs, TotalsNoise::Hourglass(pairs, epsilon_, rows * shape.spec.groups_per_person));
    const Layout simplex = Layout::Simplex(shape);
    const auto moves = static_cast<double>(rows * std::ssize(columns));
    EnterBest(simplex, [moves](int64_t groups) {
      return Sensitivity::L1(moves * static_cast<double>(groups));
    });
    if (delta_ == 0 || columns.size() == 1) return;
    EnterBest(simplex, [&](int64_t groups) {
      const double root = SqrtUp(static_cast<double>(groups * std::ssize(columns)));
      return Sensitivity::L2(MultiplyUp(static_cast<double>(rows), root));
    });
  }

  absl::StatusOr<Design> winner;
  double log_variance = kInfinity;

 private:
  void EnterBox(const Layout& box) {
    const auto sensitivity = [&](int64_t groups) {
      return Sensitivity::Values(groups * std::ssize(box.measurements),
                                 static_cast<double>(shape_.spec.rows_per_group));
    };
    if (shape_.columns.empty()) EnterBest(box, sensitivity, ValueType::kInteger);
    EnterBest(box, sensitivity);
  }

  // `sensitivity` is that of one call, if a person is in so many of its groups.
  void EnterBest(const Layout& layout, absl::FunctionRef<Sensitivity(int64_t)> sensitivity,
                 ValueType type = ValueType::kReal) {
    const std::vector<double> scales = layout.Scales();
    const auto enter = [&](int64_t groups, int64_t own_groups, int64_t releases) {
      Request request = {.epsilon = epsilon_,
                         .delta = delta_,
                         .sensitivity = sensitivity(own_groups),
                         .dimension = groups * std::ssize(scales),
                         .releases = releases};
      for (int64_t i = 0; i < groups && !shape_.columns.empty(); ++i) {
        request.scales.insert(request.scales.end(), scales.begin(), scales.end());
      }
      Enter(layout, TotalsNoise::Best(request, type));
    };
    const int64_t own_groups = shape_.spec.groups_per_person;
    enter(1, 1, own_groups);
    if (own_groups == 1 || !shape_.spec.public_groups) return;
    const int64_t groups = std::ssize(*shape_.spec.public_groups);
    if (groups <= kMostJointGroupsPerOwn * own_groups &&
        groups * std::ssize(scales) <= ReleaseInParts<double>::kMostJointValues) {
      enter(groups, own_groups, 1);
    }
  }

  void Enter(const Layout& layout, const TotalsNoise::Made& noise) {
    if (!noise.ok()) {
      if (!winner.ok()) winner = noise.status();
      return;
    }
    const double score = LogVariance(layout, **noise);
    if (winner.ok() && !(score < log_variance - 1e-9)) return;
    winner = Design{layout, *noise};
    log_variance = score;
  }

  double LogVariance(const Layout& layout, const TotalsNoise& noise) const {
    double sum = 0;
    if (shape_.spec.count) {
      const double variance = noise.Variance(layout.count);
      const double of_rounding = noise.counts_are_whole() ? 0 : std::min(variance, 1.0 / 12);
      sum += std::log(variance + of_rounding);
    }
    for (const size_t place : shape_.sum_columns) {
      sum += std::log(noise.Variance(layout.columns[place].units));
    }
    // Averaged over a true mean anywhere in its bounds. Simpson's rule is exact for a parabola.
    for (const size_t place : shape_.mean_columns) {
      const auto at = [&](double mean) {
        return noise.Variance(layout.columns[place].MeanError(mean));
      };
      sum += std::log((at(0) + 4 * at(0.5) + at(1)) / 6);
    }
    return sum / static_cast<double>((shape_.spec.count ? 1 : 0) + shape_.sum_columns.size() +
                                     shape_.mean_columns.size());
  }

  const QueryShape& shape_;
  double epsilon_;
  double delta_;
};

}  // namespace

absl::StatusOr<Design> Design::For(const QueryShape& shape) {
  const QuerySpec& spec = shape.spec;
  const Budget total{spec.epsilon, spec.delta};
  if (!shape.selects_groups()) return DesignContest(shape, total).winner;

  Design design;
  Budget for_noise;
  if (spec.count || !shape.columns.empty()) {
    for_noise.epsilon = total.epsilon * (1 - ToRational(spec.selection_share));
    if (!CheckEpsilon(std::min(for_noise.EpsilonDown(), (total - for_noise).EpsilonDown())).ok()) {
      return Invalid("selection and noise each need an epsilon of at least ", kLeastEpsilon);
    }
    const DesignContest pure(shape, for_noise);
    const DesignContest with_delta(shape, {for_noise.epsilon, total.delta / 2});
    const bool takes_delta =
        with_delta.log_variance <= pure.log_variance + std::log(kGainWorthDelta);
    if (takes_delta) for_noise.delta = total.delta / 2;
    OPTNOISE_ASSIGN_OR_RETURN(design, takes_delta ? with_delta.winner : pure.winner);
  }
  const Budget rest = total - for_noise;
  OPTNOISE_ASSIGN_OR_RETURN(
      design.selector,
      GroupSelector::Create(rest.EpsilonDown(), rest.DeltaDown(), spec.groups_per_person));
  return design;
}

}  // namespace optnoise
