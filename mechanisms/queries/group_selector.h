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
#include <utility>
#include <vector>

#include "optnoise/lib/privacy/guarantee.h"

namespace optnoise {

class GroupSelector {
 public:
  // Epsilon and delta are totals, divided among the groups that a person may be in.
  static absl::StatusOr<GroupSelector> Create(double epsilon, double delta,
                                              int64_t groups_per_person = 1);

  absl::StatusOr<std::vector<bool>> Select(absl::Span<const int64_t> people) const;

  double Chance(int64_t people) const;
  int64_t SureSize() const;            // Groups this large always show.
  const Guarantee& guarantee() const;  // Of one call of Select.

 private:
  struct State;
  explicit GroupSelector(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace optnoise
