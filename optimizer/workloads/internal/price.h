// What it costs to measure a value of sensitivity 1 with a given precision, the inverse of its
// variance. Prices add up: they are epsilons, or mu^2 for Gaussian noise.
#pragma once

#include <absl/functional/function_ref.h>

namespace optnoise::internal {

// The first two are for a person who moves one cell of a histogram, and the others for any norm.
enum class WorkloadNoise { kGeometric, kStaircase, kLaplace, kGaussian };

struct Price {
  double amount = 0;
  double growth = 0;  // Its derivative in the logarithm of the precision.

  Price& operator+=(const Price& other) {
    amount += other.amount;
    growth += other.growth;
    return *this;
  }
};

// Quick, for searching. That of the staircase is an approximation.
Price RoughPrice(WorkloadNoise noise, double precision);
// To rounding error.
Price ExactPrice(WorkloadNoise noise, double precision);
double PrecisionFor(WorkloadNoise noise, double amount);

// The factor on all precisions at which they cost `budget`, within `tolerance` of it.
double FactorToSpend(double budget, double tolerance, absl::FunctionRef<Price(double)> price_at);

}  // namespace optnoise::internal
