// The exact (epsilon, delta) curve of mu-GDP: Gaussian noise with sigma = sensitivity / mu.
#pragma once

#include <absl/status/statusor.h>

#include "optnoise/lib/privacy/bounds.h"

namespace optnoise {

// The greatest mu for which mu-GDP is (epsilon, delta)-DP, rounded down. Delta is above 0.
absl::StatusOr<double> GaussianMuFor(double epsilon, double delta);

// Encloses the logarithm of the least delta, for finite mu > 0 and epsilon >= 0.
Bounds GaussianLogDelta(double mu, double epsilon);

// Encloses the best attacker's power at a false-alarm rate from 0 to 1. With -mu it is the inverse.
Bounds GaussianPower(double mu, double false_alarm);

}  // namespace optnoise
