// Chooses privately which groups may be shown, from how many people each has.
//
//   absl::StatusOr<GroupSelector> selector = GroupSelector::Create(1, 1e-5);
//   absl::StatusOr<std::vector<bool>> shown = selector->Select(people_in_each_group);
//
// With one group a person, no (epsilon, delta)-private rule that decides each group by its size
// shows any size more often. The coins are exact.
#pragma once

#include <absl/status/statusor.h>
#include <absl/types/span.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "optnoise/lib/noise/internal/scalar/selection_threshold.h"
#include "optnoise/lib/privacy/guarantee.h"

namespace optnoise {

namespace internal {
class Sampler;
}

class GroupSelector {
 public:
  // Epsilon and delta are totals, divided among the groups that a person may be in.
  static absl::StatusOr<GroupSelector> Create(double epsilon, double delta,
                                              int64_t groups_per_person = 1);

  absl::StatusOr<std::vector<bool>> Select(absl::Span<const int64_t> people) const;

  double Chance(int64_t people) const { return threshold_.Chance(people); }
  int64_t SureSize() const { return threshold_.SureSize(); }  // Groups this large always show.
  const Guarantee& guarantee() const { return guarantee_; }   // Of one call of Select.

 private:
  GroupSelector(const internal::SelectionThreshold& threshold, Guarantee guarantee);

  internal::SelectionThreshold threshold_;
  Guarantee guarantee_;
  std::shared_ptr<const internal::Sampler> sampler_;
};

}  // namespace optnoise
