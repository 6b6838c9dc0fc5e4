// The staircase's shape for a loss. Every gamma is equally private.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/types/span.h>

#include <optional>

#include "optnoise/optimizer/loss.h"

namespace optnoise::internal {

// For real, untruncated noise on one value.
std::optional<double> ClosedFormGamma(double epsilon, double step, const Loss& loss);

// The gamma in (0, 1] with the least loss, to a relative `tolerance`.
double SearchGamma(double epsilon, absl::FunctionRef<double(double)> loss_at, double tolerance);

// The width in [1, step] with the least loss for the discrete staircase, given the real optimum.
double SearchWidth(double step, double gamma, absl::FunctionRef<double(double)> loss_at);

// For noise that is rounded to whole numbers, of which one step spans each of `steps`: the best of
// a search, the real optimum, and the gammas near those two that end a step on a half-integer.
double SearchRoundedGamma(double epsilon, double real_gamma, absl::Span<const double> steps,
                          absl::FunctionRef<double(double)> loss_at);

// The width whose edge is nearest to gamma.
double NearestWidth(double step, double gamma);

}  // namespace optnoise::internal
