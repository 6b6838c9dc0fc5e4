#include "optnoise/lib/privacy/parameters.h"

#include <cmath>

#include "optnoise/lib/support/status.h"

namespace optnoise {

absl::Status CheckEpsilon(double epsilon) {
  // One place of slack, because parsing rounds the limit itself down.
  if (epsilon >= std::nextafter(kLeastEpsilon, 0.0) && epsilon <= kMostEpsilon) {
    return absl::OkStatus();
  }
  return Invalid("epsilon must be from ", kLeastEpsilon, " to ", kMostEpsilon, ", not ", epsilon);
}

absl::Status CheckDelta(double delta) {
  if (delta >= 0 && delta < 1) return absl::OkStatus();
  return Invalid("delta must be at least 0 and below 1, not ", delta);
}

}  // namespace optnoise
