// Integration of costs, which may jump or bend at places that nobody has named.
#pragma once

#include <absl/functional/function_ref.h>

#include "optnoise/lib/noise/internal/noise.h"

namespace optnoise::internal {

using Integrand = absl::FunctionRef<double(double)>;

// Good to about 1e-8 of the result at a jump, and 1e-12 elsewhere. Errors that are as small beside
// `compared_with` are accepted too. The work is bounded for any integrand.
double Integrate(Integrand function, double from, double to, double compared_with = 0);

// Whether a sum whose far end still adds `last` can be taken to converge.
bool Settled(double last, double sum);

// The integral of cost * density from `from` to `to`, on pieces that start `unit` long and double.
// If `open_ended`, `to` stands for infinity, and a last piece that still matters means divergence.
double IntegrateCost(const Cost& cost, Integrand density, double from, double to, double unit,
                     bool open_ended, double compared_with = 0);

}  // namespace optnoise::internal
