#include "optnoise/mechanisms/queries/group_selector.h"

#include <utility>

#include "optnoise/lib/noise/internal/scalar/selection_threshold.h"
#include "optnoise/lib/numbers/internal/floating_point.h"
#include "optnoise/lib/privacy/parameters.h"
#include "optnoise/lib/sampling/internal/sampler.h"
#include "optnoise/lib/support/status.h"

namespace optnoise {

using internal::DefaultFloatingPoint;
using internal::Sampler;
using internal::SelectionThreshold;

struct GroupSelector::State {
  SelectionThreshold threshold;
  Guarantee guarantee;
  Sampler sampler;
};

absl::StatusOr<GroupSelector> GroupSelector::Create(double epsilon, double delta,
                                                    int64_t groups_per_person) {
  const DefaultFloatingPoint environment;
  OPTNOISE_RETURN_IF_ERROR(CheckEpsilon(epsilon));
  OPTNOISE_RETURN_IF_ERROR(CheckDelta(delta));
  if (groups_per_person < 1) return Invalid("groups per person must be at least 1");
  const double each_epsilon = ToDouble(ToRational(epsilon) / groups_per_person, Rounding::kDown);
  const double each_delta = ToDouble(ToRational(delta) / groups_per_person, Rounding::kDown);
  if (each_delta == 0) return Invalid("selecting groups needs a delta above 0");
  if (!CheckEpsilon(each_epsilon).ok()) {
    return Invalid("selection's epsilon for one group is ", each_epsilon, ", below the least of ",
                   kLeastEpsilon);
  }
  OPTNOISE_ASSIGN_OR_RETURN(const SelectionThreshold threshold,
                            SelectionThreshold::Create(each_epsilon, each_delta));
  return GroupSelector(std::make_shared<const State>(
      State{threshold, Guarantee::Dp(each_epsilon, each_delta).Repeated(groups_per_person),
            Sampler(threshold.AsNoise())}));
}

double GroupSelector::Chance(int64_t people) const { return state_->threshold.Chance(people); }
int64_t GroupSelector::SureSize() const { return state_->threshold.SureSize(); }
const Guarantee& GroupSelector::guarantee() const { return state_->guarantee; }

absl::StatusOr<std::vector<bool>> GroupSelector::Select(absl::Span<const int64_t> people) const {
  std::vector<int64_t> margins(people.begin(), people.end());
  OPTNOISE_RETURN_IF_ERROR(state_->sampler.AddNoise(absl::MakeSpan(margins)));
  std::vector<bool> shown(margins.size());
  for (size_t i = 0; i < margins.size(); ++i) shown[i] = margins[i] >= 0;
  return shown;
}

}  // namespace optnoise
