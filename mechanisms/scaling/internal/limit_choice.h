// Chooses privately the limit to which people are scaled, and with it the form of the noise.
//
// Four steps, each paid from the purse:
// 1. A noisy count of the people who contribute. It sizes the other steps, so that a large table
//    pays next to nothing for the next one.
// 2. Their typical size, by the exponential mechanism over all octaves. Each person adds from 0 to
// 1
//    to an octave's score, by how near they are. This makes the unit of a column immaterial.
// 3. The limit and its norm, by the exponential mechanism from a little under the typical size up.
//    A candidate's weight is noise^-b exp(-e people over it).
// 4. A noisy count of giants: people so far over that scaling would leave out most of them. If
//    there are any to speak of, the limit is drawn again, from there up.
//
// In steps 2 and 3 a new person moves every score the same way, by at most 1. So the log-ratio of
// the probabilities varies by at most e over the outcomes: the step has bounded range e, which
// makes it e-private with no factor of 2.
//
// The last count of giants is not paid from the purse. Nobody else can move it, so it costs only
// giants, and the caller must spend no more on them than kGiantsShareLeft of the epsilon or mu that
// is left. This is ordinary composition for each pair of neighbouring tables: they differ in one
// person, whose size and the outputs so far tell what each step costs.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <optional>

#include "optnoise/mechanisms/scaling/internal/purse.h"
#include "optnoise/mechanisms/scaling/internal/tally.h"

namespace optnoise::internal {

inline constexpr double kGiantsShareLeft = 0.87;

struct LimitQuestion {
  bool whole = false;  // Each amount of a person is a whole number above 0.
  double cells = 1;    // About how many the table has. More cells make a lower limit better.
  // How many times less noise a Gaussian must have before it is preferred.
  double gaussian_handicap = 1;
  bool restored = true;  // What is scaled away will be estimated and put back.
};

struct PersonLimit {
  double SizeOf(uint32_t size_class) const;  // In the limit's norm.
  bool IsGiant(uint32_t size_class) const;

  bool gaussian = false;  // Then the norm is L2, and otherwise L1.
  double limit = 1;
  double giant_size = 1;  // A giant is over the limit, and has at least this L1 size.
  double people = 0;      // The noisy count.
  bool too_few_people = false;
  bool giants_remain = false;
};

// The purse is left with the chosen form alone.
absl::StatusOr<PersonLimit> ChooseLimit(const Tally& tally, const LimitQuestion& question,
                                        Purse& purse);

// With fewer people than about this, PersonLimit::too_few_people is set.
double PeopleForLimit(const Purse& purse);
// What ChooseLimit leaves of the purse when there are many people.
Purse AfterLimitChoice(Purse purse);

}  // namespace optnoise::internal
