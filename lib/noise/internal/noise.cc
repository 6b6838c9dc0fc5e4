#include "optnoise/lib/noise/internal/noise.h"

#include <algorithm>
#include <boost/math/tools/toms748_solve.hpp>
#include <cmath>

#include "optnoise/lib/noise/internal/quadrature.h"
#include "optnoise/lib/noise/internal/quiet_math.h"

namespace optnoise::internal {
namespace {

// Past this many, whole numbers are so close together that the continuous mean is right to 1e-6.
constexpr int kWholeNumbersSummed = 512;

}  // namespace

double PowerCost::At(double size) const { return std::pow(size, power_); }

double PowerCost::MeanOver(double from, double to) const {
  const double gap = (to - from) / to;
  if (!(gap > 0)) return At(to);
  return At(to) * -std::expm1((power_ + 1) * std::log1p(-gap)) / ((power_ + 1) * gap);
}

double Noise::SizeWithTail(double tail) const {
  if (tail >= 1) return 0;
  if (tail <= 0) return HardBound();
  double low = 0;
  double high = TypicalSize();
  for (; Tail(high) > tail; high *= 4) low = high;
  std::uintmax_t iterations = 100;
  return boost::math::tools::toms748_solve(
             [&](double size) { return size == 0 ? 1 - tail : Tail(size) - tail; }, low, high,
             boost::math::tools::eps_tolerance<double>(44), iterations, QuietMath())
      .second;
}

double Noise::Mean(const Cost& cost, double from, double to) const {
  const double far = SizeWithTail(1e-300);
  return IntegrateCost(
      cost, [this](double size) { return 2 * Density(size); }, from, std::min(to, far),
      TypicalSize(), from < far / 4 && to > far && std::isinf(HardBound()));
}

double Noise::Moment(double power) const { return Mean(PowerCost(power), 0, kInfinity); }

double Noise::MeanOnMultiples(const Cost& cost, double spacing) const {
  double sum = 0;
  double beyond = 1;
  int count = 0;
  while (count < kWholeNumbersSummed) {
    const double next = Tail((count + 0.5) * spacing);
    const double term = cost.At(count * spacing) * (beyond - next);
    sum += term;
    beyond = next;
    ++count;
    if (beyond == 0 || (beyond < 1e-17 && term < 1e-17 * sum)) break;
  }
  return sum + Mean(cost, (count - 0.5) * spacing, kInfinity);
}

double Noise::RoundedMean(const Cost& cost, double scale) const {
  return MeanOnMultiples(cost, 1 / scale);
}

double Noise::RoundedMoment(double power, double scale) const {
  // Noise that is flat around integers is its rounded self plus an independent uniform, and other
  // wide noise gains one by rounding. Neither holds across a cut, and the subtraction is avoided
  // where it would cancel.
  const bool flat = scale == 1 && flat_around_integers();
  const double peak = Density(0) / scale;
  if ((power == 1 || power == 2) && std::isinf(HardBound()) &&
      (flat ? Tail(0.5) > 1e-4 : peak < 0.5 / WideSize())) {
    if (power == 2) return Moment(2) * scale * scale + (flat ? -1.0 : 1.0) / 12;
    return Moment(1) * scale - peak / (flat ? 4 : 12);
  }
  return MeanOnMultiples(PowerCost(power), 1 / scale) * std::pow(scale, power);
}

}  // namespace optnoise::internal
