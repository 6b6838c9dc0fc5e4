// The leakage of a mechanism that is named as the accountant's events name it.
//
//   MeasureEventLeakage("staircase:epsilon=4,gamma=0.12");
//   MeasureEventLeakage("response:epsilon=1,categories=3,count=5", prior);
#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <string_view>

#include "optnoise/lib/information/distribution.h"
#include "optnoise/lib/information/leakage.h"

namespace optnoise {

// The secret is a true value of 0 or 1 under gaussian, laplace and staircase noise, and the answer
// under response. Without a prior, its values are equally likely. All `count` repeats are about the
// same secret, and make one step. Under `sample`, a 1 is a person who is in each sample by chance.
// Events that state a guarantee and no mechanism are refused.
absl::StatusOr<Leakage> MeasureEventLeakage(std::string_view event,
                                            const std::optional<Distribution>& prior = {});

}  // namespace optnoise
