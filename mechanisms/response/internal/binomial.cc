#include "optnoise/mechanisms/response/internal/binomial.h"

#include <algorithm>
#include <boost/math/tools/toms748_solve.hpp>
#include <cmath>

#include "optnoise/lib/noise/internal/quiet_math.h"

namespace optnoise::internal {

double HighestRate(double count, double reports, double tail) {
  if (count == reports) return 1;
  const auto excess = [&](double rate) {
    return BetaTail(count + 1, reports - count, rate) - tail;
  };
  // The normal approximation is off by a few counts. Should that fail, the whole range is searched.
  const double z = M_SQRT2 * InverseErfc(2 * tail);
  const double guess = count + 0.5 + z * std::sqrt(count * (1 - count / reports));
  const auto point = [&](double at) {
    const double rate = std::clamp(at, count, reports) / reports;
    return std::pair(rate, excess(rate));
  };
  auto low = point(guess - 1 - z * z);
  auto high = point(guess + 1 + z * z);
  if (low.second <= 0) low = point(count);
  if (high.second >= 0) high = point(reports);
  const double tolerance = 1e-9 * (guess - count) / reports;
  const auto close = [&](double a, double b) { return b - a <= tolerance + 4e-16 * b; };
  std::uintmax_t steps = 200;
  return boost::math::tools::toms748_solve(excess, low.first, high.first, low.second, high.second,
                                           close, steps, QuietMath())
      .second;
}

}  // namespace optnoise::internal
