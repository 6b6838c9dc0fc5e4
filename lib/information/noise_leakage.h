// What a noisy number tells about a secret, in bits, so that noise families can be compared.
//
//   // The true value is 0 or 1, equally likely.
//   MeasureLeakage(*Distribution::Uniform(2), {0, 1}, mechanism->error());
#pragma once

#include <absl/status/statusor.h>
#include <absl/types/span.h>

#include <cstddef>

#include "optnoise/lib/information/distribution.h"
#include "optnoise/lib/information/leakage.h"
#include "optnoise/lib/noise/error_distribution.h"

namespace optnoise {

inline constexpr size_t kMostNoisyValues = 256;

// The release is values[secret] plus the error. Integer noise needs whole values. The integral is
// numerical, and good to about 1e-6 bits.
absl::StatusOr<Leakage> MeasureLeakage(const Distribution& prior, absl::Span<const double> values,
                                       const ErrorDistribution& error);

}  // namespace optnoise
