// Measures each group's rows and their distances from a centre, with one weight for each person.
//
// A person's vector has, for each group, their rows and the sum of (value - centre) / unit. It is
// scaled to a limit as a total is in scaling/internal/scaled_total.h, and for the same price: the
// kept vector and the table's totals of what is removed have together the norm of one limit. So the
// noise follows what people really add up to, and not their rows times the farthest value.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/numeric/int128.h>

#include <array>
#include <cstdint>
#include <vector>

#include "optnoise/mechanisms/scaling/internal/limit_choice.h"
#include "optnoise/mechanisms/scaling/internal/person_profile.h"
#include "optnoise/mechanisms/statistics/internal/statistic.h"

namespace optnoise::internal {

// About how many people have each profile: their rows in the groups that are shown, over the most
// that one can have, rounded up. A new person raises one of these by 0 or 1, and no other.
absl::flat_hash_map<PersonProfile, int64_t> PeopleByProfile(const GroupTotals& totals,
                                                            size_t quantity);

// One person moves all of these together by at most kWholeNorm in the limit's norm, and a giant by
// at most kGiantsShareLeft of that.
struct CentredTotals {
  CentredTotals(const GroupTotals& totals, size_t quantity, double centre, double unit,
                const PersonLimit& limit);

  // For each group its distances and then its rows, where kWholeNorm stands for the limit.
  std::vector<absl::int128> kept;
  // Distances above, distances below and rows, where kWholeNorm stands for a giant's size.
  std::array<absl::int128, 3> removed = {0, 0, 0};
};

}  // namespace optnoise::internal
