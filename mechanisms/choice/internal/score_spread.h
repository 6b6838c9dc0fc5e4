// How far one person can move two scores apart, which sets the noise of every choice.
#pragma once

#include <absl/status/statusor.h>

#include <cmath>

#include "optnoise/lib/numbers/rational.h"
#include "optnoise/lib/support/status.h"

namespace optnoise::internal {

inline absl::StatusOr<Rational> ScoreSpread(double sensitivity, bool monotone) {
  if (!(sensitivity > 0) || std::isinf(sensitivity)) {
    return Invalid("the sensitivity must be finite and above 0, not ", sensitivity);
  }
  return ToRational(sensitivity) * (monotone ? 1 : 2);
}

}  // namespace optnoise::internal
