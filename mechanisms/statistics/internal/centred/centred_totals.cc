#include "optnoise/mechanisms/statistics/internal/centred/centred_totals.h"

#include <cmath>

#include "optnoise/mechanisms/scaling/internal/scaled_total.h"

namespace optnoise::internal {

absl::flat_hash_map<PersonProfile, int64_t> PeopleByProfile(const GroupTotals& totals,
                                                            size_t quantity) {
  absl::flat_hash_map<PersonProfile, int64_t> people;
  totals.ForEachEntry(quantity, [&](const TallyEntry& entry) {
    if (PersonProfile::PartOf(entry) != PersonProfile::Part::kRows) return;
    people[PersonProfile(entry)] += static_cast<int64_t>(entry.amount);
  });
  for (auto& [profile, rows] : people) {
    const auto most = static_cast<int64_t>(std::fmin(std::ceil(profile.rows()), 0x1p60));
    rows = (rows + most - 1) / most;
  }
  return people;
}

// Each entry is multiplied by a whole number that follows from its profile, so the totals are sums
// over people. Those numbers are cut toward zero, so no term is larger than the profile's size
// class allows for, and MultipliersOf bounds the norm of anyone in that class.
CentredTotals::CentredTotals(const GroupTotals& totals, size_t quantity, double centre, double unit,
                             const PersonLimit& limit)
    : kept(2 * totals.groups) {
  absl::flat_hash_map<uint32_t, ClassMultipliers> of_class;
  totals.ForEachEntry(quantity, [&](const TallyEntry& entry) {
    const PersonProfile profile(entry);
    const uint32_t size_class = profile.SizeClass(centre, unit);
    const auto [found, is_new] = of_class.try_emplace(size_class);
    if (is_new) found->second = MultipliersOf(size_class, limit);
    const ClassMultipliers by = found->second;
    const double class_unit = UnitOfClass(size_class);
    const auto times = [&](int64_t multiplier, double each) {
      return entry.amount * absl::int128(each / class_unit * static_cast<double>(multiplier));
    };
    const bool is_rows = PersonProfile::PartOf(entry) == PersonProfile::Part::kRows;
    const double distance = (is_rows ? profile.level() - centre : profile.residual_unit()) / unit;
    kept[2 * size_t{entry.cell}] += times(by.kept, distance);
    const absl::int128 away = times(by.removed, distance);
    removed[away > 0 ? 0 : 1] += away > 0 ? away : -away;
    if (!is_rows) return;
    kept[2 * size_t{entry.cell} + 1] += times(by.kept, 1);
    removed[2] += times(by.removed, 1);
  });
}

}  // namespace optnoise::internal
