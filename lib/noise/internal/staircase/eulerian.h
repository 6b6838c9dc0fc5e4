// The finite part of the joint staircase's step count.
//
// The sum over k of (k + gamma)^d b^k is P(b) / (1 - b)^(d + 1), where P has degree d and, for
// gamma in [0, 1], non-negative coefficients c_j: generalised Eulerian numbers. So K is J plus
// d + 1 independent geometric variables, where J has weight c_j b^j. No infinite table is needed.
#pragma once

#include <cstdint>
#include <vector>

#include "optnoise/lib/numbers/internal/interval.h"

namespace optnoise::internal {

// Encloses P(J > j) for j = 0 .. dimension - 1, with b = e^-epsilon. The dimension is at most 1024.
std::vector<Interval> EulerianTails(int64_t dimension, double gamma, double epsilon,
                                    Interval::Precision precision);

}  // namespace optnoise::internal
