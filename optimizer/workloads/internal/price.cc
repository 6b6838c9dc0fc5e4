#include "optnoise/optimizer/workloads/internal/price.h"

#include <algorithm>
#include <cmath>

namespace optnoise::internal {
namespace {

// The inverse of the geometric's precision, cosh(epsilon) - 1.
Price GeometricPrice(double precision) {
  const double sinh = std::sqrt(precision * (precision + 2));
  return {std::log1p(precision + sinh), precision / sinh};
}

}  // namespace

double PrecisionFor(WorkloadNoise noise, double amount) {
  if (noise == WorkloadNoise::kGaussian) return amount;
  if (noise == WorkloadNoise::kLaplace) return amount * amount / 2;
  if (noise == WorkloadNoise::kGeometric) return 2 * std::pow(std::sinh(amount / 2), 2);
  // At the best gamma (Geng and Viswanath).
  const double b = std::exp(-amount);
  return std::pow(std::expm1(-amount), 2) / (std::pow(b * (1 + b) / 2, 2.0 / 3) + b);
}

Price RoughPrice(WorkloadNoise noise, double precision) {
  if (noise == WorkloadNoise::kGaussian) return {precision, precision};
  if (noise == WorkloadNoise::kLaplace) return {std::sqrt(2 * precision), std::sqrt(precision / 2)};
  if (noise == WorkloadNoise::kGeometric) return GeometricPrice(precision);
  // Like the staircase's, this precision starts as epsilon^2 / 2 and ends as e^(2 epsilon / 3).
  const Price price = GeometricPrice(precision / 2.25);
  return {1.5 * price.amount, 1.5 * price.growth};
}

Price ExactPrice(WorkloadNoise noise, double precision) {
  Price price = RoughPrice(noise, precision);
  if (noise != WorkloadNoise::kStaircase) return price;
  for (int step = 0; step < 40; ++step) {
    price.amount += price.growth * std::log(precision / PrecisionFor(noise, price.amount));
  }
  return price;
}

// Newton's method between the logarithms, in which every price is close to a line.
double FactorToSpend(double budget, double tolerance, absl::FunctionRef<Price(double)> price_at) {
  double factor = 1;
  for (int step = 0; step < 200; ++step) {
    const Price price = price_at(factor);
    const double gap = std::log(budget / price.amount);
    if (std::abs(gap) <= tolerance) break;
    factor *= std::exp(std::clamp(gap * price.amount / price.growth, -10.0, 10.0));
  }
  return factor;
}

}  // namespace optnoise::internal
