#include "optnoise/lib/noise/internal/staircase/eulerian.h"

#include <cmath>
#include <limits>

#include "optnoise/lib/sampling/internal/transform.h"

namespace optnoise::internal {
namespace {

// Applies gamma + b d/db to the sum, once for each dimension.
template <class Number>
std::vector<Number> EulerianNumbers(int dimension, const Number& gamma) {
  std::vector<Number> numbers(dimension + 1, Number(0));
  numbers[0] = 1;
  for (int n = 1; n <= dimension; ++n) {
    for (int j = n; j > 0; --j) {
      numbers[j] = (Number(j) + gamma) * numbers[j] + (Number(n + 1 - j) - gamma) * numbers[j - 1];
    }
    numbers[0] = gamma * numbers[0];
  }
  return numbers;
}

// Intervals take 100 ms at the greatest dimension, so the filter and the fallback's first try use
// long doubles. No term is negative and each row adds three roundings, so with the conversion they
// are right to 2^-51. They stay below 1024! < 2^8800, and underflow loses less than 2^-7000.
std::vector<Interval> RoughEulerianNumbers(int dimension, double gamma) {
  const Interval rounding = Hull(Interval(1 - 0x1p-51), Interval(1 + 0x1p-51));
  const Interval underflow = Ldexp(Hull(Interval(-1), Interval(1)), -7000);
  std::vector<Interval> numbers;
  numbers.reserve(dimension + 1);
  for (const long double number : EulerianNumbers<long double>(dimension, gamma)) {
    int exponent = 0;
    const auto fraction = static_cast<double>(std::frexp(number, &exponent));
    numbers.push_back(Ldexp(fraction * rounding, exponent) + underflow);
  }
  return numbers;
}

}  // namespace

std::vector<Interval> EulerianTails(int64_t dimension, double gamma, double epsilon,
                                    Interval::Precision precision) {
  using Limits = std::numeric_limits<long double>;
  const bool rough = precision <= Transform::kFirstPrecision && Limits::digits >= 64 &&
                     Limits::max_exponent >= 16384;
  const auto degree = static_cast<int>(dimension);
  std::vector<Interval> weights = rough ? RoughEulerianNumbers(degree, gamma)
                                        : EulerianNumbers(degree, Interval(gamma, precision));
  const Interval ratio = Exp(-Interval(epsilon, precision));
  Interval power = 1;
  for (Interval& weight : weights) {
    weight = weight * power;
    power = power * ratio;
  }
  for (int j = degree; j > 0; --j) weights[j - 1] = weights[j - 1] + weights[j];
  std::vector<Interval> tails;
  tails.reserve(degree);
  for (int j = 1; j <= degree; ++j) tails.push_back(weights[j] / weights[0]);
  return tails;
}

}  // namespace optnoise::internal
