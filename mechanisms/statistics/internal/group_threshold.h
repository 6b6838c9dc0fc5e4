// Shows the groups whose noisy number of people passes a threshold, so that selecting them costs no
// epsilon beyond that of the number itself. A person is in at most N groups.
//
// Pure allowance: geometric noise at epsilon / N, cut where its edge holds delta / N. That is
// private on all possible groups, and an empty one never passes, so only the others need a draw.
//
// Gaussian allowance. Add a person, and call the groups that only they have new. Without them no
// new group is shown. With them, one is shown with some chance p, and otherwise the whole release
// goes as if they had only their other groups. So, in both directions, its delta at any epsilon is
// at most p plus that of the Gaussian parts on those other groups, and it is also those parts
// composed with (0, p)-privacy. The threshold keeps p within j delta / N for j new groups. The
// analysis is that of Wilkins, Kifer, Zhang and Karrer, "Exact privacy analysis of the Gaussian
// sparse histogram mechanism". Whatever else is released must use the shown groups only.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "optnoise/mechanisms/additive/mechanism.h"
#include "optnoise/mechanisms/queries/released_table.h"
#include "optnoise/mechanisms/statistics/internal/allowance.h"

namespace optnoise::internal {

class GroupThreshold {
 public:
  static absl::StatusOr<GroupThreshold> Create(Allowance allowance, int64_t groups_per_person,
                                               double delta);

  // The noisy people of each group that is shown. An empty group must not be passed in. Intervals
  // allow for the luck that it takes a small group to pass.
  absl::StatusOr<std::vector<std::optional<Figure>>> Apply(std::vector<int64_t> people) const;

  double PeopleForChance(double chance) const;
  const Mechanism<int64_t>& noise() const { return noise_; }

 private:
  GroupThreshold(Mechanism<int64_t> noise, bool gaussian, double least)
      : noise_(std::move(noise)), gaussian_(gaussian), least_(least) {}

  Mechanism<int64_t> noise_;
  bool gaussian_;
  double least_;  // Noisy number that is shown.
};

// A person with j new groups has only N - j others, so the threshold's delta and the Gaussian's are
// never both spent in full. This is the most that the threshold may take, if the release is to be
// (epsilon, delta)-private, its parts add up to `mu`, and counting people takes `share` of mu^2.
double ThresholdDeltaWithin(double epsilon, double delta, double mu, double share,
                            int64_t groups_per_person);

// Points that a standard Gaussian, and the sum of two Laplace noises of scale 1, pass with at most
// this chance.
double GaussianTail(double chance);
double TwoLaplacesTail(double chance);

// How much lower an interval must reach, for a figure that was shown because it passed a threshold
// by `margin`. Both are in standard deviations.
double SelectionBias(double margin, bool gaussian);

}  // namespace optnoise::internal
