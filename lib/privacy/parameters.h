// The range of epsilon and delta that a mechanism can be asked for.
#pragma once

#include <absl/status/status.h>

namespace optnoise {

inline constexpr double kLeastEpsilon = 1e-9;
inline constexpr double kMostEpsilon = 500;  // e^500 is still far inside the range of doubles.

absl::Status CheckEpsilon(double epsilon);
absl::Status CheckDelta(double delta);

}  // namespace optnoise
