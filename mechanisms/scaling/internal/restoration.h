// Estimates the true, unscaled totals from a noisy scaled one. It sees no private value.
//
// Two steps. The slack measures the table's shape a second time, so each kept cell is drawn toward
// that shape as far as the table as a whole shows the two to agree. Then the total that scaling
// removed is put back, more of it where people are near the limit. The intervals allow for it lying
// elsewhere, and are open where the noise cannot tell how much it is.
#pragma once

#include <string>
#include <vector>

#include "optnoise/mechanisms/queries/released_table.h"
#include "optnoise/mechanisms/scaling/internal/scaled_total.h"

namespace optnoise::internal {

struct RestoredTotal {
  std::vector<Figure> figures;  // One for each cell that is shown. They are not rounded.
  ChosenLimit limit;
  std::vector<std::string> notes;
};

RestoredTotal Restore(const NoisyScaledTotal& total, const std::string& figure);

// What was chosen, and why intervals are open if they are.
std::vector<std::string> NotesOn(const ChosenLimit& chosen, const PersonLimit& limit);

}  // namespace optnoise::internal
